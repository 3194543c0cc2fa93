"""Which files hold secrets, judged by their paths alone."""

from __future__ import annotations

import os

from claude_hooks_runtime.patterns import Patterns, own_patterns

SECRETS = """
    .env .env.* .env-* .env_* *.env .envrc .dev.vars .flaskenv .secrets .secrets.* .secrets/
    secrets/ *.secret secrets.json secrets.yml secrets.yaml secrets.toml secrets.properties
    secrets.ini secrets.txt secret.json *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx
    *.keytab *.keychain *.keychain-db *.ovpn id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519
    *_ecdsa ssh_host_*_key .ssh/ .gnupg/ .password-store/ credentials credentials.json
    credentials.yml credentials.yaml credentials.toml credentials.csv .credentials.json
    *-credentials.json *_credentials.json client_secret*.json service-account*.json
    service_account*.json serviceaccount*.json *-service-account.json *firebase-adminsdk*.json
    *-key.json *_accesskeys.csv .netrc _netrc .git-credentials .pgpass .my.cnf .mylogin.cnf
    .htpasswd .pypirc .boto .s3cfg .vault-token .vault_pass* ~/.aws/ ~/.azure/ .oci/ .config/gcloud/
    .kube/config kubeconfig kubeconfig.yaml *.kubeconfig .docker/config.json .config/gh/hosts.yml
    .config/rclone/rclone.conf .config/doctl/config.yaml .config/sops/ .terraform.d/credentials*
    *.tfstate *.tfstate.backup terraform.tfvars secret*.tfvars .terraformrc ~/.npmrc ~/.yarnrc.yml
    ~/.m2/settings.xml ~/.gradle/gradle.properties ~/.composer/auth.json ~/.codex/auth.json
    ~/.cache/huggingface/token /etc/shadow /etc/gshadow /etc/ssl/private/ /proc/*/environ
"""
# Files that match a pattern above and are public all the same: samples, public keys, ciphertext,
# code and prose.
NOT_SECRETS = """
    *.example *.sample *.template *.tmpl *.tpl *.dist *.defaults *.schema *.example.* *.sample.*
    *.template.* *-example *-sample *-template *_example *_sample example.* sample.* template.*
    .gitkeep .gitignore *.pub *.crt *.csr *public*.pem *public*.key *pub.pem *pubkey.pem *cert.pem
    *chain.pem ca.pem *-ca.pem *bundle.pem .ssh/config .ssh/known_hosts* .ssh/authorized_keys
    .aws/config templates/secrets.yaml *.enc *.enc.* *.age .env.vault *.md *.rst *.py *.pyi *.js
    *.mjs *.cjs *.jsx *.ts *.tsx *.go *.rs *.rb *.java *.kt *.cs *.php *.tf
"""


class SecretFiles:
    def __init__(self, project: str, added: list[str], exempt: list[str]) -> None:
        self._secrets = Patterns(SECRETS.split(), project)
        self._public = Patterns(NOT_SECRETS.split(), project)
        self._added = own_patterns(added, project) if added else None
        self.exempt = own_patterns(exempt, project)

    def covers(self, path: str) -> bool:
        """Whether an absolute path is a secret file or, with a final slash, a folder of them."""
        is_listed = self._secrets.covers(path) and not self._public.covers(path)
        if is_listed and (path[-1] == "/" or not os.path.isdir(path)):
            return not self.exempt.covers(path)
        if self._added and self._added.covers(path):
            return not self.exempt.covers(path)
        return False
