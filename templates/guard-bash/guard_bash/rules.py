"""Every rule: its decision, the harm, a safer way, and the commands that break it.

A pattern is a program and the words that follow it, in order; flags and their values may come
between. `a|b` is either, `*` is a wildcard, `...` skips any words, `-f` needs that flag, and `!x`
forbids that word or flag. Rules with no patterns are judged by the module for their subject.
"""

from __future__ import annotations

from claude_hooks_runtime.guard import ASK, DENY

_BY_HAND = "If it is meant, the user can run it."


class Rule:
    def __init__(self, decision: str, harm: str, advice: str) -> None:
        self.decision = decision
        self.harm = harm  # completes a sentence that starts with the command
        self.advice = advice


RULES = {
    "delete-vital": Rule(
        DENY,
        harm="would wipe the project, the home folder or the system",
        advice="Name the files to delete.",
    ),
    "delete-git": Rule(
        DENY,
        harm="would delete git's own data, and the history with it",
        advice="Use a git command.",
    ),
    "delete-outside": Rule(
        ASK,
        harm="deletes outside the project",
        advice="Keep to the project or a temporary folder.",
    ),
    "delete-unknown": Rule(
        ASK,
        harm="deletes a path that may be empty or cannot be worked out",
        advice="Write the path out.",
    ),
    "delete-uncommitted": Rule(
        ASK,
        harm="deletes work that is not committed",
        advice="Commit or stash it first.",
    ),
    "move-vital": Rule(
        ASK,
        harm="moves a folder that much depends on",
        advice="Copy it, or move only what is in the way.",
    ),
    "overwrite-outside": Rule(
        ASK,
        harm="overwrites a file outside the project",
        advice="Append, or keep a copy first.",
    ),
    "permissions": Rule(
        DENY,
        harm="changes permissions or owners far and wide",
        advice="Change only the files that need it.",
    ),
    "permissions-outside": Rule(
        ASK,
        harm="changes permissions or owners outside the project",
        advice="Name the files.",
    ),
    "git-discard": Rule(
        ASK,
        harm="throws away uncommitted changes",
        advice="Use `git stash`, which keeps them.",
    ),
    "git-clean": Rule(
        ASK,
        harm="deletes untracked files for good",
        advice="List them with `git clean -n`, or `git stash -u`.",
    ),
    "git-drop": Rule(
        ASK,
        harm="drops commits that may exist nowhere else",
        advice="Use `git branch -d`, or push them first.",
    ),
    "git-history": Rule(
        ASK,
        harm="rewrites history or removes the way back to it",
        advice="Work on a fresh clone.",
    ),
    "git-force-push": Rule(
        DENY,
        harm="rewrites or deletes a protected branch",
        advice="Push a new branch, or use `git revert`.",
    ),
    "disk": Rule(
        DENY,
        harm="overwrites a disk or volume",
        advice="Work on an image file. " + _BY_HAND,
    ),
    "download-and-run": Rule(
        ASK,
        harm="runs code that nobody has read",
        advice="Save it to a file, read it, then run it.",
    ),
    "database": Rule(
        ASK,
        harm="drops or empties data",
        advice="Take a backup, and narrow it with a WHERE clause or a migration.",
    ),
    "infrastructure": Rule(
        ASK,
        harm="can tear down infrastructure",
        advice="Show the plan first.",
    ),
    "cloud": Rule(
        ASK,
        harm="deletes cloud resources or data",
        advice="List what it would remove, or use its dry run.",
    ),
    "kubernetes": Rule(
        ASK,
        harm="deletes cluster resources that do not come back",
        advice="Try `--dry-run=client` first.",
    ),
    "containers": Rule(
        ASK,
        harm="deletes volumes, or containers wholesale",
        advice="Remove them by name, and keep the volumes.",
    ),
    "publishing": Rule(
        ASK,
        harm="removes what others may depend on",
        advice="Archive or deprecate it.",
    ),
    "system": Rule(
        ASK,
        harm="stops or locks up the machine, or drops its set-up",
        advice=_BY_HAND,
    ),
    "fork-bomb": Rule(
        DENY,
        harm="starts processes without end",
        advice="Give the function a way to stop.",
    ),
    "own-deny": Rule(
        DENY,
        harm="is on this set-up's list of forbidden commands",
        advice=_BY_HAND,
    ),
    "own-ask": Rule(
        ASK,
        harm="is on this set-up's list of commands to confirm",
        advice="Wait for the user.",
    ),
}

_TERRAFORM = "terraform|tofu|terragrunt"
_KUBECTL = "kubectl|oc|k"
_DOCKER = "docker|podman|nerdctl"
_CLOUDS = "gcloud|az|doctl|hcloud|linode-cli|scw|oci"
_DJANGO = "manage.py|django-admin|django"
_RAILS_WIPES = (
    "db:drop*|db:reset*|db:purge*|db:truncate_all|db:migrate:reset|db:schema:load|db:seed:replant"
)
_AWS_DELETES = "delete-*|terminate-*|purge-*|batch-delete-*|schedule-key-deletion|close-account"
_CLOUD_DELETES = "delete|destroy|purge|delete-batch|terminate"
# Kubernetes resources that nothing makes again, as it would a pod.
_LASTING = (
    "ns|ns/*|namespace*|pv|pv/*|pvc*|persistentvolume*|node*|crd*|customresourcedefinition*|"
    "deploy*|sts*|statefulset*|ds|daemonset*|svc*|service*|ing*|secret*|all|*,*|project*"
)

PATTERNS = {
    "git-discard": [
        "git reset --hard|--har|--ha|--merge",
        "git checkout|switch -f|--force|--discard-changes",
        "git checkout-index -f|--force -a|--all",
        "git read-tree --reset -u",
        "git worktree remove -f|--force",
        "git submodule deinit -f|--force",
        "git submodule foreach *reset*--hard*|*clean*-*f*",
        "git submodule foreach git reset|clean --hard|-f",
    ],
    "git-drop": [
        "git stash drop|clear",
        "git branch -D",
        "git branch -d|--delete -f|--force",
        "git update-ref -d",
    ],
    "git-history": [
        "git filter-branch|filter-repo !--analyze",
        "git-filter-repo|bfg !--analyze",
        "git reflog expire|delete|drop !-n",
        "git gc --prune=now|--prune=all",
        "git prune !-n",
    ],
    "disk": [
        "diskutil erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat",
        "diskutil apfs|ap delete*|erase*",
        "lvremove|vgremove|pvremove|lvreduce",
        "zfs|zpool destroy|labelclear !-n",
        "btrfs subvolume delete",
        "cryptsetup luksFormat|luksErase|erase",
        "mdadm --zero-superblock|--create",
        "nvme format|sanitize",
        "hdparm --security-erase*",
    ],
    "database": [
        "dropdb|pg_dropcluster|pg_resetwal",
        "pg_restore -c|--clean -d|--dbname",
        "mongorestore --drop",
        "mysqladmin|mariadb-admin drop",
        "redis-cli|valkey-cli|keydb-cli flushall|flushdb|FLUSHALL|FLUSHDB|FlushAll",
        "prisma migrate reset",
        "prisma db push --force-reset|--accept-data-loss",
        f"rails|rake ... {_RAILS_WIPES}",
        f"{_DJANGO} flush|reset_db|reset_schema",
        f"{_DJANGO} migrate * zero",
        "artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe",
        "console doctrine:database:drop|doctrine:schema:drop",
        "sequelize|sequelize-cli db:drop|db:migrate:undo:all",
        "typeorm schema:drop",
        "knex migrate:rollback --all",
        "alembic downgrade base",
        "flask db downgrade base",
        "flyway clean",
        "liquibase drop-all|dropAll",
        "mix ecto.drop|ecto.reset",
        "dotnet ef database drop",
        "sqlx|diesel database drop|reset",
        "dbmate|migrate drop",
        "supabase db reset",
        "turso db destroy",
        "pscale database|branch delete",
        "etcdctl del --prefix|--from-key",
        "kafka-topics|kafka-topics.sh --delete",
        "rabbitmqctl reset|force_reset|purge_queue|delete_vhost",
        "influx bucket delete",
    ],
    "infrastructure": [
        f"{_TERRAFORM}|pulumi|cdk|aws-cdk|cdktf|vagrant|helmfile destroy !--preview-only",
        f"{_TERRAFORM} apply -destroy|--destroy|-auto-approve|--auto-approve",
        f"{_TERRAFORM} state rm|push",
        f"{_TERRAFORM} workspace delete",
        "terragrunt run-all|run destroy",
        "pulumi down",
        "pulumi stack rm",
        "serverless|sls|sst remove",
        "sam|amplify delete",
        "eksctl|kops delete",
        "eb terminate",
        "azd down",
    ],
    "cloud": [
        "aws s3 rb",
        "aws s3 rm --recursive",
        "aws s3 sync --delete",
        f"aws * {_AWS_DELETES} !delete-message*",
        f"{_CLOUDS} ... {_CLOUD_DELETES} !config|list|read|show|describe",
        "gcloud storage rm -r|-R|--recursive",
        "gsutil rm -r|-R",
        "gsutil rm *[*]*",
        "gsutil rb",
        "gsutil rsync -d",
        "bq rm",
        "azcopy remove|rm",
        "rclone purge|delete",
        "s3cmd|mc rb",
        "s3cmd|mc rm|del -r|--recursive",
        "heroku destroy|apps:destroy|apps:delete|pg:reset|addons:destroy",
        "fly|flyctl destroy",
        "fly|flyctl apps|volumes|volume|machine|postgres destroy|delete",
        "vercel remove|rm",
        "vercel project remove|rm",
        "netlify sites:delete",
        "railway delete|down",
        "firebase firestore:delete|database:remove|*:databases:delete|hosting:disable",
        "wrangler ... delete",
        "supabase projects delete",
        "vault secrets disable",
        "vault kv destroy",
    ],
    "kubernetes": [
        f"{_KUBECTL} delete {_LASTING}",
        f"{_KUBECTL} delete --all|-A|--all-namespaces|-f|--filename|-k|--kustomize",
        f"{_KUBECTL} drain",
        "helm uninstall|delete|del|un",
        "kubeadm reset",
        "minikube delete --all|--purge",
        "argocd app delete",
        "flux uninstall",
    ],
    "containers": [
        f"{_DOCKER} system prune -a|--all|--volumes",
        f"{_DOCKER} system reset",
        f"{_DOCKER} rm|rmi [*]",
        f"{_DOCKER} container|image rm [*]",
        f"{_DOCKER} volume rm|remove|prune",
        f"{_DOCKER} compose down -v|--volumes",
        "docker-compose|podman-compose down -v|--volumes",
        f"{_DOCKER} stack rm|remove|down",
        f"{_DOCKER} swarm leave -f|--force",
    ],
    "publishing": [
        "gh|glab repo|release delete",
        "npm|pnpm|yarn unpublish",
        "gem yank",
    ],
    "system": [
        "shutdown|reboot|halt|poweroff !-c",
        "systemctl reboot|poweroff|halt|kexec|rescue|emergency",
        "systemctl stop|disable|mask ssh|sshd|ssh.service|sshd.service",
        "init|telinit 0|6",
        "killall5",
        "crontab -r",
        "userdel|deluser",
        "iptables|ip6tables -F|--flush",
        "nft flush ruleset",
        "ufw disable|reset",
    ],
}

# Programs that the module of that name looks at more closely.
SUBJECTS = {
    "deletes": "rm unlink shred srm rimraf del-cli trash trash-put rsync mv",
    "git": "git",
    "machine": """
        dd tee cp truncate chmod chown chgrp kill pkill killall mkfs mke2fs mkswap mkdosfs mkntfs
        newfs wipefs blkdiscard fdisk sfdisk gdisk sgdisk parted badblocks
    """,
    "services": """
        psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd sqlplus cqlsh clickhouse
        clickhouse-client cockroach snowsql usql bq turso wrangler mongo mongosh redis-cli
        valkey-cli gh curl
    """,
}
