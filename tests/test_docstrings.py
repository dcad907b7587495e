"""help() is a manual: each public name documents its parameters and results, and has an example that runs."""

import dataclasses
import doctest
import inspect
import re
from functools import cached_property

import numpy as np
import pandas as pd
import pytest
from numpydoc.docscrape import NumpyDocString

import evalstats as es

PROPERTIES = (property, cached_property)


def our_classes(cls):
    return [base for base in cls.__mro__ if base.__module__.startswith("evalstats")]


def members(cls):
    """The public methods and properties that this package gives a class, inherited ones included."""
    found = {name: value for base in reversed(our_classes(cls)) for name, value in vars(base).items()}
    return {
        name: getattr(cls, name)
        for name, value in found.items()
        if not name.startswith("_")
        and name not in fields(cls)
        and ":meta private:" not in (inspect.getdoc(getattr(cls, name)) or "")  # for the package's own layers
        and (inspect.isroutine(value) or isinstance(value, PROPERTIES))
    }


def fields(cls):
    if dataclasses.is_dataclass(cls):
        names = [field.name for field in dataclasses.fields(cls)]
    else:
        names = [name for base in our_classes(cls) for name in inspect.get_annotations(base)]
    return [name for name in names if not name.startswith("_")]


def public(module, prefix=""):
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from public(value, f"{name}.")
        else:
            yield prefix + name, value
            if inspect.isclass(value):
                yield from ((f"{name}.{member}", each) for member, each in members(value).items())


PUBLIC = dict(public(es))
CLASSES = [name for name, value in PUBLIC.items() if inspect.isclass(value)]
PROPERTY_NAMES = [name for name, value in PUBLIC.items() if isinstance(value, PROPERTIES)]
FUNCTIONS = [name for name in PUBLIC if name not in CLASSES + PROPERTY_NAMES]


def docstring(name):
    value = PUBLIC[name]
    # A class's docstring must be its own; a method may keep that of the method it overrides.
    return inspect.cleandoc(vars(value).get("__doc__") or "") if name in CLASSES else inspect.getdoc(value) or ""


def described(name, *sections):
    """The names that these sections give both a type and a description."""
    parsed = NumpyDocString(docstring(name))
    entries = [entry for section in sections for entry in parsed[section] if entry.type and "".join(entry.desc)]
    return {each.strip().lstrip("\\*") for entry in entries for each in entry.name.split(",")}


def parameters(name):
    value = PUBLIC[name]
    if name in CLASSES:
        value = value.__init__
        if not inspect.isfunction(value):
            return {}
    found = inspect.signature(value).parameters
    return {key: each for key, each in found.items() if key != "self" and not key.startswith("_")}


def is_vague(annotation):
    """Missing, or `object` or `Any`, alone or in a union. A mapping or a callable may still hold anything."""
    if annotation is inspect.Parameter.empty:
        return True
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    text = re.sub(r"(?:Optional|Union)\[(.*)\]", r"\1", text)
    while (outer := re.sub(r"\[[^][]*\]", "", text)) != text:
        text = outer
    return bool(re.search(r"\b(object|Any)\b", text))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_its_parameters_and_result(name):
    parsed = NumpyDocString(docstring(name))
    assert "".join(parsed["Summary"])
    assert described(name, "Parameters", "Other Parameters") == set(parameters(name))
    if inspect.signature(PUBLIC[name]).return_annotation not in (None, "None"):
        results = parsed["Returns"] + parsed["Yields"]
        assert results and all("".join(entry.desc) for entry in results)


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_documents_its_parameters_and_attributes(name):
    assert "".join(NumpyDocString(docstring(name))["Summary"])
    bases = [base.__name__ for base in our_classes(PUBLIC[name]) if base.__name__ in CLASSES]
    documented = {each for base in bases for each in described(base, "Parameters", "Attributes")}
    expected = {*parameters(name), *fields(PUBLIC[name])}
    assert expected - documented == set()
    assert {each for each in documented - expected if not hasattr(PUBLIC[name], each)} == set()


@pytest.mark.parametrize("name", PROPERTY_NAMES)
def test_a_property_has_a_docstring_or_is_among_its_classes_attributes(name):
    owner, _, attribute = name.partition(".")
    bases = [base.__name__ for base in our_classes(PUBLIC[owner]) if base.__name__ in CLASSES]
    assert docstring(name) or any(attribute in described(base, "Attributes") for base in bases)


@pytest.mark.parametrize("name", CLASSES + FUNCTIONS)
def test_arguments_have_real_types(name):
    assert [key for key, parameter in parameters(name).items() if is_vague(parameter.annotation)] == []


@pytest.mark.parametrize("name", CLASSES + FUNCTIONS)
def test_there_is_an_example(name):
    assert ">>>" in "".join(NumpyDocString(docstring(name))["Examples"])


@pytest.mark.parametrize("name", [name for name in PUBLIC if ">>>" in docstring(name)])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(docstring(name), {"es": es, "np": np, "pd": pd}, name, None, 0)
    output = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(examples, out=output.append).failed, "".join(output)
