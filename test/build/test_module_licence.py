"""Linux takes Apache-2.0 only beside a licence that suits the GPL."""

import re

from support.target import ROOT
from support.tools import need

TAG = "SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause"


def test_the_modules_files_and_no_others_offer_both_licences(native, tmp_path):
    install = (need("cmake"), "--install", native.build_dir, "--component", "dkms")
    native.with_env(DESTDIR=tmp_path).run(*install)
    (tree,) = tmp_path.glob("usr/src/lea-*")
    files = {str(path.relative_to(tree)) for path in tree.rglob("*") if path.is_file()}
    licences = {"LICENSE", "LICENSE.BSD-2-Clause"}
    untagged = {name for name in files if TAG not in (tree / name).read_text().splitlines()[0]}
    assert untagged == licences

    tagged = {
        str(path.relative_to(ROOT))
        for folder in ("asm", "core", "provider", "include")
        for path in (ROOT / folder).rglob("*.*")
        if TAG in path.read_text()
    }
    assert tagged == {name for name in files if re.match("asm/|core/", name)}
