import json

import pytest

from inspector import import_split
from inspector.base.errors import InputError
from inspector.split.format.metadata import METADATA_VERSION, Coverage
from inspector.split.format.migrations import coverage_of
from inspector.split.format.read import read_split
from inspector.split.verdict.assessment import assess
from tests.support import SAMPLES

CASES = "id,split,g\na,train,1\nb,train,1\nc,val,\nd,val,\ne,test,\nf,test,\n"


def split_of(document):
    return read_split(json.dumps(document).encode(), "split.json")


@pytest.fixture
def imports(tmp_path):
    """Each call imports onto the split of the one before."""
    splits = [tmp_path / "cases.csv"]
    splits[0].write_text(CASES)

    def next_import(links="", **options):
        if links:
            options["links"] = tmp_path / "l.csv"
            options["links"].write_text(f"from,to,score\n{links}\n")
        splits.append(import_split(splits[-1], tmp_path / f"{len(splits)}.json", **options).path)
        return json.loads(splits[-1].read_bytes())

    return next_import


def test_own_declaration_has_no_hole_and_is_named_once_links_are_added(tmp_path, imports):
    cases = [{"id": name, "partition": "development" if name < "c" else "reserved"} for name in "abcd"]
    assessment = assess(split_of({"cases": cases, "links": []}))
    assert (assessment.hole_texts, assessment.basis) == (
        (),
        "Nothing was compared: the file declares no link.",
    )
    (tmp_path / "cases.csv").write_text(json.dumps({"cases": cases, "links": [["a", "b"]]}))
    assessment = assess(split_of(imports("c,d,1")))
    assert (assessment.hole_texts, assessment.basis) == (
        (),
        """It rests on 2 links from the split's own declaration and "l.csv".""",
    )


def test_coverage_grows_with_each_import(imports):
    assert '"val", "test"' in assess(split_of(imports(group="g"))).hole_texts[0]
    assert 'touches "test",' in assess(split_of(imports("c,d,1\ne,f,0", min_score=0.5))).hole_texts[0]
    split = split_of(imports(searched="TEST"))
    assert (coverage_of(split), assess(split).hole_texts) == (Coverage(("val",), ("train",), ("test",)), ())
    assert assess(split).basis == (
        'It rests on 2 links from the group column "g" and "l.csv" (score at least 0.5), '
        'and on the statement at import that the search compared "test" with the rest.'
    )


def test_coverage_follows_renames_and_a_merged_partition_is_searched_only_if_all_parts_were(imports):
    imports("a,b,1", searched=["train", "val"])
    merged = split_of(imports(map={"train": "fit", "val": "held", "test": "held"}))
    assert coverage_of(merged) == Coverage(linked=("fit",), searched=("fit",))
    with pytest.raises(InputError, match='no partition "val", which `searched` names'):
        imports(searched="val")


def test_losing_links_in_a_repair_opens_no_hole(imports):
    document = imports("a,c,1\nb,e,1")
    assert assess(split_of(document | {"links": [], "link_evidence": []})).hole_texts == ()


def test_links_of_the_same_id_cover_nothing(tmp_path, imports):
    (tmp_path / "cases.csv").write_text("id,split\na,train\na ,train\nb,test\nb ,test\n")
    assessment = assess(split_of(imports()))
    assert (assessment.basis, len(assessment.hole_texts)) == (
        "It rests on 2 links from cases with the same id.",
        1,
    )


def test_mostly_dropped_file_is_a_hole_until_it_is_imported_with_options_that_fit(imports):
    links = "a,b,1\nc.png,d.png,1\ne.png,f.png,1" + "\na,c,0" * 9
    document = imports(links, min_score=0.5, drop_unknown=True, searched="all")
    source = document["inspector"]["imports"][0]["sources"][1]
    assert (source["links_unknown"], source["links_past_threshold"]) == (2, 9)
    assert assess(split_of(document)).hole_texts[0].startswith('2 of the 3 links of "l.csv" were dropped')
    assert assess(split_of(imports(links, min_score=0.5, match="stem"))).hole_texts == ()


def test_half_of_a_file_may_be_dropped(imports):
    assert assess(split_of(imports("a,b,1\nx,y,1", drop_unknown=True, searched="all"))).hole_texts == ()


def test_version_1_is_judged_by_its_links_and_its_warnings():
    document = json.loads((SAMPLES / "imported-split" / "split.json").read_bytes())
    repaired = document | {"links": [], "link_evidence": []}
    for split in map(split_of, (document, repaired)):
        assert coverage_of(split) == Coverage(("train", "test"), ("train", "val", "test"))
        assert assess(split).hole_texts == ()
    del document["inspector"]["imports"][0]["options"]["group"]
    assert 'No link touches "val"' in assess(split_of(document)).hole_texts[0]


def test_newer_record_is_a_hole_and_takes_no_import(tmp_path, imports):
    document = imports(searched="all")
    document["inspector"]["version"] = METADATA_VERSION + 1
    assert "Upgrade" in assess(split_of(document)).hole_texts[0]
    (tmp_path / "1.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="newer"):
        imports()
