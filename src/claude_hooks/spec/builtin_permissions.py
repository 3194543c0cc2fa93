"""What the client allows or refuses by itself. It publishes no lists; these come from asking it."""

from claude_hooks.wording import word_set

SAFE_VARIABLES = word_set("""
    ANTHROPIC_API_KEY BLOCK_SIZE BLOCKSIZE CGO_ENABLED CHARSET CI COLORTERM COLUMNS
    DEBIAN_FRONTEND FORCE_COLOR GCC_COLORS GO111MODULE GOARCH GOEXPERIMENT GOOS GREP_COLOR
    GREP_COLORS LANGUAGE LC_TIME LS_COLORS LSCOLORS NO_COLOR NODE_ENV PYTEST_DEBUG
    PYTEST_DISABLE_PLUGIN_AUTOLOAD PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED RUST_BACKTRACE
    RUST_LOG TERM TIME_STYLE TZ""")
"""An allow rule still matches a command that has one of these in front."""
LOCALE_VARIABLES = word_set("LANG LC_ALL LC_CTYPE")
"""These are safe only with the name of a locale."""
UNSAFE_VARIABLES = word_set("""
    AWS_PROFILE DEBUG GIT_PAGER GOFLAGS NODE_OPTIONS PAGER PATH PORT PYTHONPATH""")
"""Any variable that is in none of these lists is probably unsafe too."""

READ_ONLY_WITH_ANY_OPTION = word_set("""
    basename cal cat cmp column comm cut df diff dirname du echo expand expr false fmt fold free
    groups head hexdump id locale ls nl nproc numfmt od paste pr readlink realpath rev seq sleep
    stat strings tac tail tr true tsort type uname unexpand uptime wc""")
"""The other read-only commands take only the options in read_only_options.tsv."""
READ_ONLY_AS_WRITTEN = frozenset({
    "arch", "claude --help", "claude -h", "history", "ip addr", "node --version", "node -v", "pwd",
    "python --version", "python3 --version", "whoami", "xargs",
})  # fmt: skip
READ_ONLY_WITH_GLOBS = READ_ONLY_WITH_ANY_OPTION | word_set("grep egrep fgrep")
READ_ONLY_AFTER_XARGS = word_set("echo printf wc grep egrep fgrep head tail")

READS_ITS_OPERANDS = word_set("""
    awk base64 cat cmp column comm cut diff egrep expand fgrep file find fmt fold grep head
    hexdump jq ls md5sum nl od paste pr rev rg sed sha1sum sha256sum sort stat strings tac tail
    tsort unexpand uniq wc""")
WRITES_ITS_OPERANDS = word_set("cp mkdir mv rm rmdir tee touch")
"""The paths that these two sets are given must lie in the working directories."""
ALLOWED_WITH_EDITS = word_set("cp mkdir rm rmdir sed touch")
"""In acceptEdits mode."""

NEEDS_AN_EXACT_RULE = word_set("""
    . alias bind chrt compgen complete coproc enable eval exec fc flock hash ionice let ltrace
    mapfile nsenter readarray script setsid source strace taskset trap unshare watch
    emulate nocorrect repeat shopt zmodload""")
"""They run text, or another program, so a rule with a wildcard does not cover them."""
FIND_ACTIONS = word_set("-delete -exec -execdir -fls -fprint -fprint0 -fprintf -ok -okdir")

PROTECTED_FOLDERS = word_set(".cargo .claude .devcontainer .git .husky .idea .mvn .vscode .yarn")
PROTECTED_FILES = word_set("""
    .bash_aliases .bash_login .bash_logout .bash_profile .bashrc .bazeliskrc .bazelrc
    .bazelversion .bunfig.toml .claude.json .devcontainer.json .envrc .gitconfig .gitmodules
    .lefthook.yaml .lefthook.yml .mcp.json .npmrc .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs
    .pre-commit-config.yaml .profile .ripgreprc .yarnrc .yarnrc.yml .zlogin .zlogout .zprofile
    .zshenv .zshrc bunfig.toml gradle-wrapper.properties lefthook.yaml lefthook.yml
    maven-wrapper.properties pyrightconfig.json""")

DOCUMENTATION_HOSTS = word_set("""
    angular.io asp.net blazor.net cloud.google.com code.claude.com cypress.io d3js.org
    dev.mysql.com devcenter.heroku.com developer.android.com developer.apple.com
    developer.mozilla.org doc.rust-lang.org docs.aws.amazon.com docs.djangoproject.com
    docs.flutter.dev docs.netlify.com docs.oracle.com docs.python.org docs.spring.io
    docs.swift.org docs.unity.com docs.unrealengine.com dotnet.microsoft.com en.cppreference.com
    expressjs.com fastapi.tiangolo.com flask.palletsprojects.com getbootstrap.com git-scm.com
    gradle.org graphql.org hibernate.org httpd.apache.org jestjs.io jquery.com jupyter.org
    keras.io kotlinlang.org kubernetes.io laravel.com learn.microsoft.com matplotlib.org
    maven.apache.org modelcontextprotocol.io nextjs.org nginx.org nodejs.org numpy.org
    pandas.pydata.org platform.claude.com prisma.io pytorch.org react.dev reactnative.dev
    reactrouter.com redis.io redux.js.org requests.readthedocs.io ruby-doc.org scikit-learn.org
    selenium.dev spark.apache.org symfony.com tailwindcss.com threejs.org tomcat.apache.org
    vuejs.org webpack.js.org www.ansible.com www.docker.com www.mongodb.com www.php.net
    www.postgresql.org www.sqlite.org www.tensorflow.org www.terraform.io www.typescriptlang.org
    bun.sh""")
DOCUMENTATION_PATHS = ("github.com/anthropics/", "vercel.com/docs/")

TOOLS_THAT_ASK = word_set("Artifact AskUserQuestion ExitPlanMode WebSearch Workflow")
"""Beside those that have a pattern. Only WebSearch has been tried."""
