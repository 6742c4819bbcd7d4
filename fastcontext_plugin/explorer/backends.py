"""The two ways to send one chat request. Neither retries, and both fail with a ServerFault."""

import json
import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import openai

from fastcontext_plugin import settings
from fastcontext_plugin.explorer.config import ModelConfig
from fastcontext_plugin.explorer.faults import ServerFault

Json = dict[str, Any]
Backend = Callable[[Json, float], Any]


def make_backend(config: ModelConfig) -> Backend:
    return _openai_backend(config) if config.base_url else _litellm_backend(config)


def _openai_backend(config: ModelConfig) -> Backend:
    def send(request: Json, timeout: float) -> Any:
        # Left unset, these would be filled from OPENAI_* variables that were meant for another server.
        key = config.api_key or "none"
        ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
        omitted = dict.fromkeys(filter(None, ["OpenAI-Organization", "OpenAI-Project", *ambient]), openai.Omit())
        headers: Any = omitted | {"Authorization": f"Bearer {key}"}
        path = "/chat/completions"
        if config.api_type == "azure":
            path = f"/openai/deployments/{quote(config.model)}{path}?api-version={config.api_version}"
            headers |= {"api-key": key}
        try:
            with openai.OpenAI(base_url=config.base_url, api_key=key, max_retries=0, timeout=timeout) as client:
                # Untyped on purpose: servers bend the schema, and the typed resources are slow to import.
                body = client.post(path, body=request, cast_to=bytes, options={"headers": headers})
        except openai.OpenAIError as error:
            raise _fault(error) from error
        try:
            return json.loads(body)
        except ValueError:
            return body.decode(errors="replace")

    return send


def _litellm_backend(config: ModelConfig) -> Backend:
    settings.quieten_imports()
    import litellm

    litellm.suppress_debug_info = True  # it prints to standard output

    def send(request: Json, timeout: float) -> Any:
        try:
            response = litellm.completion(
                **request, api_key=config.api_key, timeout=timeout, max_retries=0, drop_params=True
            )
        except Exception as error:  # providers' adapters let any type through
            raise _fault(error) from error
        completion = response.model_dump(warnings=False)
        if completion.get("usage") and (cost := response._hidden_params.get("response_cost")):
            completion["usage"]["cost"] = cost
        return completion

    return send


def _fault(error: Exception) -> ServerFault:
    if isinstance(error, openai.APIConnectionError):
        return ServerFault(None, f"{error} {error.__cause__ or ''}")
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", {}
    )
    wait = str(headers.get("retry-after", ""))
    return ServerFault(getattr(error, "status_code", 400), str(error), float(wait) if wait.isdecimal() else 0.0)
