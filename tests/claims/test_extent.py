import pytest

from aletheia.claims.extent import is_about_a_whole_list, is_about_absence

CLAIMS = """
absence | send never retries
absence | send doesn't check the size
absence | There is no limit on uploads
absence | send不会重试
list | The three modes are documented
list | The parser has 4 states
list | It accepts json, form and query
list | 只支持JSON
list | 有三种模式
nothing | send retries three times
nothing | send fails if there is no token
nothing | send retries no more than 5 times
nothing | send logs "not before, only after" and calls `first`
nothing | The bucket is read-only
nothing | send not only logs but also counts
nothing | 重试不超过5次
"""


@pytest.mark.parametrize("row", CLAIMS.strip().splitlines())
def test_each_question_has_its_own_answer(row):
    expected, claim = row.split(" | ")
    answers = (is_about_absence(claim), is_about_a_whole_list(claim))
    assert answers == (expected == "absence", expected == "list")
