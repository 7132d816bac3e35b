import re

from factrail.server.pages.saving import STATIC

MODULES = {path: path.read_text("utf-8") for path in STATIC.rglob("*.js")}


def test_no_script_reads_text_as_markup():
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|setHTML|document\.write|DOMParser|ContextualFragment")
    assert MODULES
    assert [path.name for path, code in MODULES.items() if sinks.search(code)] == []


def test_every_import_names_what_a_file_of_ours_exports():
    for path, code in MODULES.items():
        imports = re.findall(r'^import \{ (.+) \} from "(\..+)";$', code, re.MULTILINE)
        # An exported page can be bundled only from imports of this one form.
        assert len(imports) == len(re.findall(r"^import\b", code, re.MULTILINE)), path
        for names, module in imports:
            exported = re.findall(
                r"^export (?:async )?\w+ (\w+)", MODULES[(path.parent / module).resolve()], re.MULTILINE
            )
            assert set(names.split(", ")) <= set(exported), (path, module)
