import pytest

from claude_hooks.install.scripts.upward_paths import looks_upward


@pytest.mark.parametrize(
    "code",
    [
        'cat "$(dirname "$0")/../../NOTES.md"',
        'cd "${0%/*}" && cd ..',
        'ROOT="$SCRIPT_DIR/../.."',
        'ROOT="$(dirname "$(dirname "$0")")"',
        "root = os.path.dirname(os.path.dirname(__file__))",
        "root = Path(__file__).resolve().parents[2]",
        "root = HOOKS_DIR.parent.parent",
        "const root = path.join(__dirname, '..')",
        "const root = path.dirname(__dirname)",
        'join(import.meta.dirname, "../x")',
    ],
)
def test_a_way_above_the_scripts_folder_is_seen(code):
    assert looks_upward(code)


@pytest.mark.parametrize(
    "code",
    [
        '. "$(dirname "$0")/lib.sh"',
        'echo "$0: checking..."',
        'cd "$SOURCE_DIR" && go test ./...',
        'git -C "$REPO_DIR" log main..HEAD',
        'ls "$CLAUDE_PROJECT_DIR/../shared"',
        "const __dirname = path.dirname(fileURLToPath(import.meta.url))",
    ],
)
def test_other_dots_and_dirnames_are_no_way_upward(code):
    assert not looks_upward(code)
