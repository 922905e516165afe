"""How texts are read, in English and other languages."""

import io
import json
import zipfile

import numpy as np
import pytest
import wac
from support import refusal, run

# Photographed classes name each trait in the singular, and the others in the plural.
WORDS = {
    "german": (
        "Der Vogel ist klein, und er hat {}.",
        " und ",
        "Kamm Streif Fleck Haken Gabel Band Feld Maske Ring Feder Sporn Haut",
        "Kämme Streifen Flecken Hakens Gabel Bänder Felder Masken Ringe Federn Sporne Häute",
    ),
    "french": (
        "C'est un oiseau qui est connu pour l'{}.",
        " et pour l'",
        "aile ongle anneau ergot orteil épaule aigrette ocelle écaille iris antenne arête",
        "ailes ongles anneaux ergots orteils épaules aigrettes ocelles écailles iris antennes "
        "arêtes",
    ),
    "spanish": (
        "Es un ave que se conoce por su {}.",
        " y su ",
        "cresta raya mancha gancho cola cuello parche máscara anillo pluma garra membrana",
        "crestas rayas manchas ganchos colas cuellos parches máscaras anillos plumas garras "
        "membranas",
    ),
    "russian": (
        "Это птица, и у нее есть {}.",
        " и ",
        "хохол полоса пятно крюк вилка ворот метка маска кольцо перо шпора плёнка",
        "хохол полосы пятна крюки вилки вороты метки маски кольца пером шпоры плёнки",
    ),
}


def translate(guide, language):
    sentence, between, *forms = WORDS[language]
    texts = {
        str(name): sentence.format(between.join(np.array(forms[c >= guide.seen].split())[row > 0]))
        for c, (name, row) in enumerate(zip(guide.names, guide.traits, strict=True))
    }
    (guide / "texts.json").write_text(json.dumps(texts))
    return texts


@pytest.mark.parametrize("language", WORDS)
def test_inflected_words_are_known_only_in_their_language(guide, language):
    texts = translate(guide, language)
    train = "train", *guide.images(), "--texts", guide / "texts.json", "-o", guide / "model.wac"
    assert "seem to be in" not in run(*train, "--language", language).stderr
    assert guide.accuracy() > 0.9
    model = wac.ZeroShotClassifier(language=language).fit(guide.x, guide.y, texts)
    assert np.mean(model.predict(guide.new_x, "unseen") == guide.new_y) > 0.9
    assert f"seem to be in {language}, but are read as english" in run(*train).stderr


def test_an_empty_text_is_refused(guide):
    (guide / "all_texts/kind 003.txt").write_text("\n")
    train = "train", *guide.images(), "--texts", guide / "all_texts", "-o", guide / "model.wac"
    assert "all_texts: the text of 'kind 003' is empty" in refusal(*train)
    with pytest.raises(ValueError, match="'kind 003' is empty"):
        wac.ZeroShotClassifier().fit(guide.x, guide.y, wac.read_texts(guide / "all_texts"))


def test_a_wrong_name_lists_the_languages(guide):
    message = refusal("train", *guide.images(), "--language", "de", "-o", guide / "model.wac")
    assert "'de'" in message and "|french|german|" in message


def test_edits_use_the_stop_words_that_the_model_records(guide):
    translate(guide, "german")
    guide.train("--language", "german", texts="texts.json")
    with (
        zipfile.ZipFile(guide / "model.wac") as old,
        zipfile.ZipFile(guide / "own.wac", "w") as new,
    ):
        words = np.load(old.open("stop_words.npy"))
        assert "dass" in words and "the" not in words
        np.save(changed := io.BytesIO(), np.array(["kamm"]))
        for name in old.namelist():
            new.writestr(name, changed.getvalue() if name == "stop_words.npy" else old.read(name))
    run("remove", guide / "own.wac", "kind 000", "-o", guide / "own.wac")
    edited = np.load(guide / "own.wac")
    assert list(edited["stop_words"]) == ["kamm"]
    assert "und" in edited["texts/words/terms"] and "kamm" not in edited["texts/words/terms"]
