"""A throwaway certificate authority, for servers that speak TLS."""

from pathlib import Path
from typing import NamedTuple

import trustme
from cryptography.hazmat.primitives import serialization


class Certificates(NamedTuple):
    authority: Path
    identity: Path  # a private key and its certificate for 127.0.0.1; serves clients too


def make_certificates(folder):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,  # the only form that Kafka reads
        serialization.NoEncryption(),
    )
    files = Certificates(folder / "authority.pem", folder / "identity.pem")
    authority.cert_pem.write_to_path(files.authority)
    files.identity.write_bytes(key + issued.cert_chain_pems[0].bytes())
    return files
