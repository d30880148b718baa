"""The server's quick fixes, tried on the bad example of every rule. Too slow for the sanitizers."""

import json

from support.editor import Editor, edited


def test_every_action_takes_its_diagnostic_away(project, tool):
    rules = [
        rule
        for rule in json.loads(tool("rule_table"))
        if rule["bad"] and not (rule["flags"] or rule["file_name"])
    ]
    tried = 0
    with Editor(project.path) as editor:
        for rule in rules:
            editor.type(rule["bad"])
            offered = editor.fixes() if editor.rules() else {}
            assert any(title.startswith("Waive") for title in offered) == rule["waivable"], rule["name"]
            for title, edit in offered.items():
                editor.type(edited(rule["bad"], edit))
                assert not {rule["name"], "syntax"} & set(editor.rules()), (rule["name"], title)
                tried += 1
    assert tried > 100
