from email.message import EmailMessage

import pytest

from facetry.settings import Limits

HEADERS = "From: Ann Lee <Ann@X.org>\nTo: bo@x.org\nSubject: Re: Budget\n"


def mbox(*messages):
    return "".join(f"From 17@xxx Fri May 03 10:00:00 +0000 2024\n{m}\n\n" for m in messages)


@pytest.mark.parametrize(
    "quoted",
    [
        "On Fri, 3 May 2024 at 10:00, Bo <bo@x.org> wrote:\n> Old\n>> Older",
        "On Fri, May 3, 2024 at 10:00 AM Bo Chan <\nbo@x.org> wrote:\n\n> Old",
        "Am 03.05.2024 um 10:00 schrieb Bo:\n> Old",
        "-----Original Message-----\nFrom: Bo\n\nOld",
        "________________________________\nFrom: Bo\nSent: Friday\nTo: Ann\nSubject: Budget\n\nOld",
        "Von: Bo\nGesendet: Freitag\nAn: Ann\nBetreff: Budget\n\nOld",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_quoted_replies_are_left_out(read, quoted, line_end):
    got = read("a.eml", f"{HEADERS}\nAgreed.\n\n{quoted}\n".replace("\n", line_end))
    assert got.texts == ["Budget\nAgreed."]
    assert got.fields[0]["subject"] == "Re: Budget"


def test_answers_between_quotes_stay(read):
    got = read("a.eml", f"{HEADERS}\n> First?\nYes.\n> Second?\nNo.\n")
    assert got.texts == ["Budget\nYes.\nNo."]


def test_a_forwarded_text_stays(read):
    body = "See this.\n---------- Forwarded message ---------\nFrom: Cy\nDate: Fri\nTo: Ann\n\nNews"
    got = read("a.eml", HEADERS.replace("Re:", "Fwd:") + "\n" + body)
    assert got.texts[0].split() == ["Budget", "See", "this.", "News"]


@pytest.mark.parametrize("plain", [True, False])
def test_mime(read, plain):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë Müller <zoe@x.org>", "Café à 5 €"
    message["Date"] = "Fri, 03 May 2024 10:00:00 +0200"
    if plain:
        message.set_content("Très bien", charset="iso-8859-1", cte="quoted-printable")
    html = "<style>p{}</style><p>Tr&egrave;s <b>b</b>ien<div class=gmail_quote><blockquote>Old"
    message.add_alternative(html, subtype="html", cte="base64")
    message.add_attachment("Not the body", filename="notes.txt")
    got = read("a.eml", bytes(message))
    assert got.texts == ["Café à 5 €\nTrès bien"]
    assert got.fields[0]["date"] == "2024-05-03T10:00:00+02:00"


def test_a_wrong_charset_is_not_believed(read):
    raw = "From: a@x.org\nSubject: Café\nContent-Type: text/plain; charset=us-ascii\n\nCrème"
    assert read("a.eml", raw).texts == ["Café\nCrème"]


def test_one_persons_spellings_are_merged(read):
    got = read(
        "a.mbox",
        mbox(
            "From: Lee, Ann\nTo: Chan, Bo; Di Ross\nCc: undisclosed-recipients:;\n\nOne",
            'From: "Lee, Ann" <ANN@x.org>\nTo: Chan, Bo <bo@x.org>,\n cy@x.org (Cy)\n\nTwo',
            "From: =?utf-8?q?Ann_Lee?= <ann@X.ORG>\nTo: 'Bo Chan'\nCc: di ross\n\nThree",
        ),
    )
    assert got.people == [
        ["ann@x.org", "bo@x.org", "Di Ross"],
        ["ann@x.org", "bo@x.org", "cy@x.org"],
        ["ann@x.org", "bo@x.org", "Di Ross"],
    ]
    assert got.layout.people == ("from", "to", "cc")


def test_two_addresses_under_one_name_stay_two_people(read):
    got = read("a.mbox", mbox(*(f"From: Ann Lee <ann@{host}.org>\n\nHi" for host in "xy")))
    assert got.people == [["ann@x.org"], ["ann@y.org"]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_mbox_splits_only_between_messages(read, small_blocks, line_end):
    bodies = [f"{'word ' * n}end\n\nFrom here on\nNote: no\n>From there" for n in range(120)]
    got = read("a.mbox", mbox(*(f"{HEADERS}\n{body}" for body in bodies)).replace("\n", line_end))
    assert got.texts == [f"Budget\n{body.replace('>', '')}" for body in bodies]


def test_gmail_labels_are_folders(read):
    labels = ["Inbox,Unread", "Important,Work,Travel"]
    got = read("a.mbox", mbox(*(f"X-Gmail-Labels: {each}\n{HEADERS}\nHi" for each in labels)))
    assert [fields["folder"] for fields in got.fields] == ["Inbox", ["Work", "Travel"]]
    assert got.layout.organizations == ("folder",)


def test_a_huge_attachment_does_not_stop_a_mailbox(read):
    message = EmailMessage()
    message["From"] = "a@x.org"
    message.set_content("Slides attached")
    message.add_attachment(bytes(3_000_000), maintype="application", subtype="pdf")
    got = read("a.mbox", mbox(message, HEADERS + "\nNext"), Limits(document_bytes=1000))
    assert got.texts == ["Slides attached", "Budget\nNext"]


@pytest.mark.parametrize("name", ["a.mbox", "a.eml"])
def test_other_text_is_not_mail(refusal, name):
    assert " 1" in refusal(name, "id,text\n1,hello\n")
