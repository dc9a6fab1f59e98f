"""Keeping secrets out of everything that is stored or shown."""

import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, unquote

from benchwright.text import map_texts, to_json

HIDDEN = "[hidden secret]"

_SECRET_NAME = re.compile(
    r"(^|[^a-z])(key|auth|authorization|cookie|signature|sig|pass|pat)($|[^a-z])"
    r"|(token|secret|password|passwd|credentials?|(api|access|private)key|_pwd)($|[^a-z])"
)
_URL_PASSWORD = re.compile(r"://([^/:@\s]*):([^/\s]+)@")
_URL_PARAMETER = re.compile(r"[?&]([\w.-]+)=([^&#\s]+)")
_SENT_AS_WRITTEN = {"headers", "params", "body"}


class Mask:
    """Replaces given texts, also where they stand escaped as in JSON or in a URL."""

    def __init__(self, replacements: Mapping[str, str]) -> None:
        spelled = {
            spelling: replacement
            for text, replacement in replacements.items()
            for spelling in (text, json.dumps(text)[1:-1], quote(text, safe="", errors="replace"))
        }
        self._replacements = sorted(spelled.items(), key=lambda pair: -len(pair[0]))
        self._in_json = [to_json(spelling)[1:-1] for spelling in spelled]

    def __call__(self, text: str) -> str:
        for secret, replacement in self._replacements:
            text = text.replace(secret, replacement)
        return text

    def json(self, value: Any) -> str:
        """Replacing in the JSON itself could hit a number or a field name, so it only says whether to look closer."""
        text = to_json(value)
        if any(secret in text for secret in self._in_json):
            return to_json(map_texts(json.loads(text), self))
        return text


class Secrets:
    """The secrets of one config and its environment."""

    def __init__(self, document: Any, variables: Mapping[str, str], environment: Mapping[str, str]) -> None:
        """`document` has its variables expanded, and `variables` are those that it uses."""
        written = {secret for secret in _secrets_in(document, (), set(variables.values())) if secret}
        ambient = {value for name, value in environment.items() if _names_secret(name)}
        ambient.update(password for value in environment.values() for _, password in _URL_PASSWORD.findall(value))
        headers = ",".join(value for name, value in environment.items() if re.fullmatch(r"OTEL_\w+_HEADERS", name))
        ambient.update(re.split(r"=| ", unquote(header).strip(), maxsplit=2)[-1] for header in headers.split(","))
        ambient = set(filter(_looks_random, ambient))  # SORT_KEY=created_at is no secret.
        named = {value for name, value in variables.items() if _names_secret(name)}
        secrets = written | named | ambient

        self.in_outputs = Mask({secret: HIDDEN for secret in secrets if _is_unusual(secret)})
        """For outputs and reasons. It spares a stand-in key such as `ollama`, which an answer may well contain."""
        self.in_messages = Mask(
            {value: f"${{{name}}}" for name, value in variables.items() if _is_unusual(value)}
            | {secret: HIDDEN for secret in secrets if len(secret) >= 4}
        )
        """For traces and error messages, where hiding too much changes no result."""


def without_secrets(options: Any) -> Any:
    """Options less the secrets that are written in them. A `${VARIABLE}` is no secret."""
    secrets = {secret for secret in _secrets_in(options, (), set()) if secret and "${" not in secret}
    mask = Mask({secret: HIDDEN for secret in secrets if len(secret) >= 4})
    return map_texts(options, lambda text: HIDDEN if text in secrets else mask(text))


def _names_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))


def _looks_random(value: str) -> bool:
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return len(value) >= (8 if mixed else 16) and not value.startswith(("/", "http://", "https://"))


def _is_unusual(value: str) -> bool:
    """Whether the value is unlikely to occur in a text by chance."""
    return len(value) >= (11 if value.isalpha() else 8)


def _secrets_in(value: Any, path: tuple[str, ...], variables: set[str]) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _secrets_in(item, (*path, key), variables)
    elif isinstance(value, list):
        for item in value:
            yield from _secrets_in(item, path, variables)
    elif isinstance(value, str) and path and "{{" not in value:
        sent = not _SENT_AS_WRITTEN.isdisjoint(path[:-1])
        if path[-1] == "api_key" or (sent and _names_secret(path[-1])):
            yield from (value.strip(), value.strip().rpartition(" ")[2])  # "Bearer abc" may be echoed as "abc".
        if "headers" in path:
            yield from (variable for variable in variables if variable in value)
    if isinstance(value, str) and "://" in value:
        logins = [login for login in _URL_PASSWORD.findall(value) if "${" not in login[1]]
        yield from (b64encode(unquote(":".join(login)).encode()).decode() for login in logins)  # As it is sent.
        in_url = [password for _, password in logins]
        in_url += [text for name, text in _URL_PARAMETER.findall(value) if _names_secret(name)]
        yield from (spelling for text in in_url if "{{" not in text for spelling in (text, unquote(text)))
