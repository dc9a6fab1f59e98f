"""Environment variables: the user's own, and those that keep our libraries from calling home."""

import os

USER_ENVIRONMENT = dict(os.environ)
"""The environment as the user gave it. Their own code runs in this, without our settings or the server's password."""

_OFFLINE = {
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
    for name, value in _OFFLINE.items():
        os.environ.setdefault(name, value)
