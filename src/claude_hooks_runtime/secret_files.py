"""Which files hold secrets, judged by their paths alone."""

from __future__ import annotations

import os

from claude_hooks_runtime import globs, paths

SECRETS = """
    .env .env.* .env-* .env_* *.env .envrc .dev.vars .flaskenv .secrets .secrets.* .secrets/ secrets/ *.secret
    secrets.json secrets.yml secrets.yaml secrets.toml secrets.properties secrets.ini secrets.txt secret.json
    *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.ppk *.kdbx *.keytab *.keychain *.keychain-db *.ovpn
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *_rsa *_ed25519 *_ecdsa ssh_host_*_key .ssh/ .gnupg/ .password-store/
    credentials credentials.json credentials.yml credentials.yaml credentials.toml credentials.csv .credentials.json
    *-credentials.json *_credentials.json client_secret*.json service-account*.json service_account*.json
    serviceaccount*.json *-service-account.json *firebase-adminsdk*.json *-key.json *_accesskeys.csv
    .netrc _netrc .git-credentials .pgpass .my.cnf .mylogin.cnf .htpasswd .pypirc .boto .s3cfg .vault-token .vault_pass*
    ~/.aws/ ~/.azure/ .oci/ .config/gcloud/ .kube/config kubeconfig kubeconfig.yaml *.kubeconfig .docker/config.json
    .config/gh/hosts.yml .config/rclone/rclone.conf .config/doctl/config.yaml .config/sops/ .terraform.d/credentials*
    *.tfstate *.tfstate.backup terraform.tfvars secret*.tfvars .terraformrc
    ~/.npmrc ~/.yarnrc.yml ~/.m2/settings.xml ~/.gradle/gradle.properties ~/.composer/auth.json ~/.codex/auth.json
    ~/.cache/huggingface/token /etc/shadow /etc/gshadow /etc/ssl/private/ /proc/*/environ
"""
# Files that fit a pattern above and are public all the same: samples, public halves, ciphertext, code and prose.
NOT_SECRETS = """
    *.example *.sample *.template *.tmpl *.tpl *.dist *.defaults *.schema *.example.* *.sample.* *.template.*
    *-example *-sample *-template *_example *_sample example.* sample.* template.* .gitkeep .gitignore
    *.pub *.crt *.csr *public*.pem *public*.key *pub.pem *pubkey.pem *cert.pem *chain.pem ca.pem *-ca.pem *bundle.pem
    .ssh/config .ssh/known_hosts* .ssh/authorized_keys .aws/config templates/secrets.yaml *.enc *.enc.* *.age .env.vault
    *.md *.rst *.py *.pyi *.js *.mjs *.cjs *.jsx *.ts *.tsx *.go *.rs *.rb *.java *.kt *.cs *.php *.tf
"""


class Patterns:
    """`name` is a file anywhere, `a/b` the end of a path, `a/` all in a folder; `/a` and `~/a` are anchored.

    Case is ignored, as it is by the usual file systems of macOS and Windows.
    """

    def __init__(self, patterns: list[str]) -> None:
        self._names: set[str] = set()
        self._ends: tuple[str, ...] = ()
        self._starts: tuple[str, ...] = ()
        self._wild_names: list[str] = []
        self._wild_paths: list[str] = []
        for pattern in patterns:
            self._add((paths.real(paths.home()) + pattern[1:] if pattern[:2] == "~/" else pattern).lower())
        # A pattern's longest plain stretch rules most paths out at little cost.
        self._name_clues = [(_clue(pattern), pattern) for pattern in self._wild_names]
        self._path_clues = [(_clue(pattern), pattern) for pattern in self._wild_paths]

    def _add(self, pattern: str) -> None:
        if "/" in pattern:
            is_anchored = pattern[0] == "/" or pattern[1:3] == ":/"
            self._wild_paths.append(("" if is_anchored else "*/") + pattern + ("*" if pattern[-1] == "/" else ""))
        elif not globs.has_wildcard(pattern):
            self._names.add(pattern)
        elif pattern[0] == "*" and not globs.has_wildcard(pattern[1:]):
            self._ends += (pattern[1:],)
        elif pattern[-1] == "*" and not globs.has_wildcard(pattern[:-1]):
            self._starts += (pattern[:-1],)
        else:
            self._wild_names.append(pattern)

    def covers(self, path: str) -> bool:
        """A folder's path ends with a slash."""
        path = path.lower()
        name = path.rpartition("/")[2]
        if name in self._names or name.endswith(self._ends) or name.startswith(self._starts):
            return True
        for clue, pattern in self._name_clues:
            if clue in name and globs.matches(pattern, name):
                return True
        return any(globs.matches(pattern, path) for clue, pattern in self._path_clues if clue in path)


def _clue(pattern: str) -> str:
    return max(pattern.partition("[")[0].replace("?", "*").split("*"), key=len)


def own_patterns(patterns: list[str], project: str) -> Patterns:
    """A user's patterns. As in .gitignore, a name also covers a folder, and `/a` may start at the project."""
    spelled = [pattern.replace("/**/", "/*").removeprefix("**/").removeprefix("./") for pattern in patterns if pattern]
    spelled += [project + pattern for pattern in spelled if pattern[:1] == "/"]
    return Patterns([*spelled, *(pattern + "/" for pattern in spelled if pattern[-1:] != "/")])


class SecretFiles:
    def __init__(self, project: str, added: list[str], exempt: list[str]) -> None:
        self._project = project
        self._is_own_folder = not paths.is_within(paths.real(paths.home()), project)
        self._secrets, self._public = Patterns(SECRETS.split()), Patterns(NOT_SECRETS.split())
        self._added = own_patterns(added, project) if added else None
        self.exempt = own_patterns(exempt, project)

    def covers(self, path: str) -> bool:
        """Whether an absolute path is a secret file, or a folder of them if it ends with a slash."""
        # The folders above the project say nothing about the files in it.
        is_own = self._is_own_folder and path.startswith(self._project + "/")
        own = "/." + path[len(self._project) :] if is_own else path
        if self._secrets.covers(own) and not self._public.covers(own) and (path[-1] == "/" or not os.path.isdir(path)):
            return not self.exempt.covers(path)
        return bool(self._added and self._added.covers(path) and not self.exempt.covers(path))
