"""One Prefect task per tool."""
