"""How the window spells a message's mention of an option or a command: by the name of its control.

Labels, tooltips, tables and notices all go through `in_window`, so a page passes a message on as it is.
The controls take their titles from here too, and so cannot drift from the messages.
"""

from inspector.base.spelling import Spelling, is_concrete, mentions_in, without_mentions

# By the option's name on the command line.
CONTROLS = {
    # Reading the cases, in Check and in Import tables.
    "layout": "Layout",
    "file": "Pick files",
    "ignore": "Ignore",
    "records": "Records",
    "fold": "Fold",
    "id": "Id column",
    "ids": "Same ids",
    "partition": "Partition",
    "label": "Label",
    "path": "Path",
    "group": "Group by",
    "group-from": "Group from",
    "time": "Time",
    "gap": "Time apart",
    "not-group": "May be apart",
    "map": "Rename",
    "encoding": "Encoding",
    "missing": "Missing",
    "header": "Header",
    "no-header": "Header: First row is data",
    # Finding links, in Check.
    "by": "What to look for",
    "threshold": "Threshold",
    "text": "Text",
    "as-group": "Keep together",
    "vectors": "Vectors",
    "against": "Compare with",
    # Link files, in Import tables.
    "links": "Link files",
    "searched": "Searched",
    "links-format": "Format",
    "from": "From",
    "to": "To",
    "score": "Score",
    "match": "Match",
    "from-prefix": "From prefix",
    "to-prefix": "To prefix",
    "min-score": "At least",
    "max-score": "At most",
    "score-means": "Score means",
    "drop-unknown": "Drop unknown endpoints",
    "allow-no-links": "Allow no links",
    # The first split.
    "sizes": "Shares",
    "folds": "Folds",
    "seed": "Seed",
    # Repair.
    "strategy": "Strategy",
    "into": "Into",
    "protect": "Protect",
    "freeze": "Freeze",
    "lock": "Lock",
    "tolerance": "Size tolerance",
    "balance": "Keep each label's count too",
    "dedupe": "Exclude duplicates within each",
    "time-limit": "Time limit",
    "carry": "Carry decisions from an export",
    # The score.
    "predictions": "Predictions",
    "prediction": "A predicted label",
    "metric": "A number to average",
    # Finish.
    "export": "Trail and report",
    "source": "Read from",
    "link": "Make hard links in place of copies",
    "sign": "Sign with",
}
COMMANDS = {
    "import": "Import tables",
    "scan": "Check",
    "split": "Draw a new split",
    "repair": "Repair",
    "apply": "Finish",
    "score": "Score with and without leaks",
    "verify": "Open",
}


def _control(name: str, value: str | None) -> str:
    return f"“{CONTROLS[name]}: {value}”" if is_concrete(value) else f"“{CONTROLS[name]}”"


_SPELLING = Spelling(_control, lambda name: f"“{COMMANDS[name]}”")


def in_window(message: str) -> str:
    """Advice that only the command line can follow, such as replacing a file by force, is left out."""
    if not (mentions := mentions_in(message)):
        return message
    lacking = [each for each in mentions if each.name not in (COMMANDS if each.is_command else CONTROLS)]
    return _SPELLING(without_mentions(message, lacking))
