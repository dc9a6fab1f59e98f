"""Where the store is: in the workspace, unless the environment says otherwise."""

import os

from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from benchwright.errors import UserError
from benchwright.store.database import Database
from benchwright.store.sqlite import WorkspaceDatabase
from benchwright.workspace import Workspace

STORE, FILES = "BENCHWRIGHT_STORE", "BENCHWRIGHT_FILES"


def database_of(workspace: Workspace) -> Database:
    """Connects to nothing yet."""
    if not (address := os.environ.get(STORE)):
        return WorkspaceDatabase(workspace)
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise UserError(f"{STORE} must be a URL such as postgresql://user:password@host/database.")
    if not os.environ.get(FILES):
        raise UserError(f"{STORE} needs {FILES} too: a folder or a URL that all machines share, for the runs' files.")
    try:
        from benchwright.store.postgres import TeamDatabase
    except ImportError:
        raise UserError(f"{STORE} needs PostgreSQL's driver. Run: pip install 'psycopg[binary]'") from None
    return TeamDatabase(url)


def files_address() -> str | None:
    """None for the workspace's own folder."""
    address = os.environ.get(FILES)
    if address and not address.removeprefix("file://").startswith(("/", "~")) and "://" not in address:
        raise UserError(f"{FILES} must be a folder's whole path, or a URL such as s3://bucket/benchwright.")
    return address or None
