"""Reading a Prefect server's history."""

import base64
import json

from project import wait_for


class PrefectApi:
    def __init__(self, client, url, password):
        self._client, self._url = client, url
        self._headers = {"Authorization": f"Basic {base64.b64encode(password.encode()).decode()}"}

    def flow_run(self, link):
        return self._client.get(f"{self._url}/api/flow_runs/{link.rpartition('/')[2]}", headers=self._headers).json()

    def of_flow_run(self, kind, link):
        only = {"flow_runs": {"id": {"any_": [link.rpartition("/")[2]]}}}
        return self._client.post(f"{self._url}/api/{kind}/filter", json=only, headers=self._headers).json()

    def artifacts(self, link):
        return {
            artifact["key"]: json.loads(artifact["data"]) if artifact["type"] == "table" else artifact["data"]
            for artifact in self.of_flow_run("artifacts", link)
        }

    def settled_task_runs(self, link, at_least):
        """The server records them a moment after the fact."""

        def settled():
            found = self.of_flow_run("task_runs", link)
            final = all(run["state_type"] in ("COMPLETED", "FAILED", "CRASHED") for run in found)
            return len(found) >= at_least and final and found

        return wait_for(settled, 30)
