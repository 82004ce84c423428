"""Finds the address of a model's server, from the user's settings and the environment."""

import ipaddress
import os
from urllib.parse import urlsplit

from decidedly.errors import InputError, Setting
from decidedly.models.back_ends import OLLAMA
from decidedly.models.keys import find_key
from decidedly.models.model import Model, check_url

_OLLAMA_PORT = urlsplit(OLLAMA.address).port
# OLLAMA_HOST also says where Ollama listens, and not every system can connect to "everywhere".
_EVERY_INTERFACE = ("", "0.0.0.0", "::")


def chosen_address(model: Model) -> str | None:
    """Return the address that the user chose by a setting or a variable, if they chose one."""
    service = model.back_end.service
    if model.base_url or service is None or service.address_env is None:
        return model.base_url
    address = os.environ.get(service.address_env, "").strip()
    if address and service == OLLAMA:
        return _ollama_url(address)
    return address or None


def address_of(model: Model) -> str:
    """Return the address at which a model is asked, without a closing slash."""
    service, address = model.back_end.service, chosen_address(model)
    if service and service.address_env and not model.base_url:
        if address:
            check_url(address, service.address_env)
        elif service.key_env and find_key(service.address_env):
            # Obeyed, a stray .env could redirect a key. Ignored, the text would go to the service.
            raise InputError(
                f"{service.address_env} is not read from .env; export it, or use ",
                Setting("base_url"),
                ".",
            )
    if address is None:
        assert service is not None, "a model without a service needs an address"
        address = service.address
    return address.rstrip("/")


def is_on_this_machine(address: str) -> bool:
    """Tell whether a URL names the loopback interface."""
    host = urlsplit(address).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _ollama_url(host: str) -> str:
    """Complete a value of OLLAMA_HOST, which may lack its scheme, its host or its port."""
    host = host.strip("\"'")
    if "://" not in host and host.count(":") > 1 and not host.startswith("["):
        host = f"[{host}]"
    try:
        parts = urlsplit(host if "://" in host else f"//{host}")
        name, port = parts.hostname or "", parts.port
    except ValueError:
        return host  # It is refused when the model is opened.
    if parts.username is not None:
        return host
    if name in _EVERY_INTERFACE:
        name = "127.0.0.1"
    if ":" in name:
        name = f"[{name}]"
    if port is None and not parts.scheme:
        port = _OLLAMA_PORT
    place = name if port is None else f"{name}:{port}"
    return f"{parts.scheme or 'http'}://{place}{parts.path}"
