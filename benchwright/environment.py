"""Environment variables: the user's own, and those that keep our libraries from calling home."""

import math
import os

PASSWORD = "BENCHWRIGHT_PASSWORD"
PAGES_URL = "BENCHWRIGHT_PAGES_URL"
"""Where people find the pages, if that is not where `serve` listens, or if it is on another machine."""
ADDED = "BENCHWRIGHT_ADDED_VARIABLES"
"""Names the variables that `serve` has set for a flow run's process."""


def _as_given() -> dict[str, str]:
    added, deployed = os.environ.get(ADDED, "").split(","), "PREFECT__FLOW_RUN_ID" in os.environ
    return {
        name: value
        for name, value in os.environ.items()
        if name not in (*added, PASSWORD) and not (deployed and name.startswith("PREFECT_"))
    }


USER_ENVIRONMENT = _as_given()
"""The environment as the user gave it. Their own code runs in this, without our settings or the server's password."""

OFFLINE = {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",  # In any other mode LiteLLM loads a .env file on import.
    "LITELLM_OFFLINE_MODE": "True",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}


def keep_libraries_offline() -> None:
    """Must run before the libraries are imported. What the user has set stays."""
    for name, value in OFFLINE.items():
        os.environ.setdefault(name, value)


def poll_seconds() -> float:
    """How often configs, scheduled runs, cancellations, shared limits and shards are looked at."""
    try:
        seconds = float(os.environ.get("BENCHWRIGHT_POLL_SECONDS", ""))
    except ValueError:
        return 2
    return min(seconds, 10) if math.isfinite(seconds) and seconds > 0 else 2
