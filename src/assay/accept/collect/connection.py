"""TLS and proxy options for connecting to the service. They are not part of the agreed criteria."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
lazy import ssl

from assay.core import secrets
from assay.core.errors import InputError

KEY_PASSWORD_VARIABLE = "ASSAY_CLIENT_KEY_PASSWORD"

_PROXY = re.compile(r"(?i)((https?|socks(4a?|5h?))://)?([^/\s]*@)?([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?/?")


@dataclass(frozen=True, slots=True)
class Connection:
    ca_bundle: Path | None = None
    client_cert: Path | None = None
    client_key: Path | None = None
    proxy: str | None = None

    @property
    def is_pkcs12(self) -> bool:
        return Path(self.client_cert or "").suffix.lower() in (".p12", ".pfx")

    def validate_options(self) -> None:
        """Raise InputError for an unusable option, which would otherwise count as errors of the service."""
        secrets.register_inline_secrets(self.proxy or "")
        if self.proxy and not _PROXY.fullmatch(self.proxy):
            raise InputError("the proxy is not valid: expected an address such as http://127.0.0.1:3128")
        if self.client_key and not self.client_cert:
            raise InputError("a client key requires a certificate; add --client-cert", self.client_key)
        if self.client_key and self.is_pkcs12:
            raise InputError("a PKCS#12 file includes its key; omit --client-key", self.client_cert)
        if sys.platform == "win32" and self.client_cert and not self.is_pkcs12:
            cause = (
                "Windows accepts a client certificate only as .pfx; convert it with `openssl pkcs12 -export`"
            )
            raise InputError(cause, self.client_cert)
        files = [Path(file) for file in (self.ca_bundle, self.client_cert, self.client_key) if file]
        if not files:
            return
        for file in files:
            if not file.is_file():
                raise InputError("no such file", file)

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if self.ca_bundle:
                context.load_verify_locations(self.ca_bundle)
        except OSError:
            raise InputError("expected CA certificates in PEM format", self.ca_bundle) from None
        try:
            if self.client_cert and not self.is_pkcs12:
                context.load_cert_chain(
                    self.client_cert, self.client_key, secrets.read_secret(KEY_PASSWORD_VARIABLE) or ""
                )
        except OSError:
            cause = f"expected a PEM certificate with its key; an encrypted key needs {KEY_PASSWORD_VARIABLE}"
            raise InputError(cause, self.client_cert) from None
