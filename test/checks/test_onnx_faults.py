"""Bad models, inputs and command lines: clops-onnx prints one line and writes nothing."""

import numpy as np
import onnx
from onnx_case import Case, model_of, noise

X = noise(2, 3)


def addition():
    return model_of("(float[batch, 3] x) => (float[batch, 3] y) { y = Add (x, w) }", w=noise(3))


def with_external_weights(location, **entries):
    model = addition()
    (weights,) = model.graph.initializer
    weights.ClearField("raw_data")
    weights.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        weights.external_data.add(key=key, value=str(value))
    return model


class Faults(Case):
    def assert_refuses(self, model, cause, *options, status=1, **inputs):
        with self.subTest(cause=cause, options=options):
            words = [self.save(model), "--output-dir", "out", *self.input_words(inputs), *options]
            self.assert_fails(words, cause, status)

    def test_all_unsupported_operators_at_once(self):
        model = model_of(
            """(float[2, 3] x) => (float[2, 3] y) {
                [first] a = Frobnicate (x)
                [second] b = Relu (a)
                [third] c = Det (b)
                [fourth] y = com.example.Relu (c)
            }"""
        )
        model.opset_import.add(domain="com.example", version=1)
        line = self.assert_fails([self.save(model)], "")
        for word in ("Frobnicate", "first", "Det", "third", "com.example", "fourth"):
            self.assertIn(word, line)
        self.assertNotIn("second", line)

    def test_files_that_are_no_model(self):
        self.assert_fails(["absent.onnx"], "absent.onnx")
        self.assert_fails(["."], "")
        whole = addition().SerializeToString()
        words = ["model.onnx", *self.input_words({"x": X}), "--output-dir", "out"]
        for contents in (b"some text", *(whole[:size] for size in range(len(whole)))):
            with self.subTest(size=len(contents)):
                self.put("model.onnx", contents)
                self.assert_fails(words, "model.onnx")

    def test_git_lfs_pointers(self):
        self.put("pointer", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 12\n")
        self.assert_fails(["pointer"], "the file is a Git LFS pointer")
        self.assert_refuses(with_external_weights("pointer"), '"pointer" is a Git LFS pointer', x=X)

    def test_graphs_that_do_not_connect(self):
        head = "(float[2, 3] x) => (float[2, 3] y)"
        self.assert_refuses(model_of(head + "{ a = Add (x, y) y = Relu (a) }"), "cycle", x=X)
        self.assert_refuses(model_of(head + "{ y = Add (x, y) }"), "cycle", x=X)
        self.assert_refuses(model_of(head + "{ y = Add (x, absent) }"), "absent", x=X)

    def test_initializers_of_the_wrong_size(self):
        for extents in ([2], [4], [-3], [2**40], [2**32, 2**32], [2**62, 2**62, 3]):
            model = addition()
            model.graph.initializer[0].dims[:] = extents
            self.assert_refuses(model, r"\bw\b", x=X)

    def test_inputs_that_do_not_fit(self):
        self.assert_refuses(addition(), r'"x".*2x4.*\[batch, 3\]', x=noise(2, 4))
        self.assert_refuses(addition(), r'"x".*\[batch, 3\]', x=noise(3))
        self.assert_refuses(addition(), r"\bx\b.*s32", x=X.astype(np.int32))
        self.assert_refuses(addition(), "in0.npy: the dtype '<f8'", x=X.astype(float))
        self.assert_refuses(addition(), r"\bx\b")
        self.assert_refuses(addition(), "stranger", x=X, stranger=X)
        self.assert_refuses(addition(), "model.onnx: not a .npy file", "--input", "x=model.onnx")
        self.assert_refuses(addition(), "absent.npy: .*No such file", "--input", "x=absent.npy")
        pair = model_of("(float[n, 3] x, float[n, 3] z) => (float[n, 3] y) { y = Add (x, z) }")
        self.assert_refuses(pair, "where n is 2", x=X, z=X[:1])

    def test_absurd_extents(self):
        for extent in (2**40, 2**62):
            self.assert_refuses(addition(), "bytes|limit", "--bench", "--extent", f"batch={extent}")
            for graph, shape in (
                ("y = Expand (x, shape)", [extent, 2, 3]),
                ("y = Tile (x, shape)", [extent, 1]),
                ("y = Pad (x, shape)", [0, 0, extent, extent]),
                ("big = ConstantOfShape (shape) y = Add (big, x)", [extent, 2, 3]),
            ):
                model = model_of(f"(float[2, 3] x) => (float[] y) {{ {graph} }}", shape=shape)
                self.assert_refuses(model, "bytes|limit", x=X)

    def test_a_result_is_too_large_before_its_axes_are(self):
        # The tables for such axes would take seconds to make.
        for graph, shape in (
            ("y = Pad (x, shape)", [0, 0, 2**24, 2**24]),
            ('y = Resize <mode = "cubic"> (x, , , shape)', [2**23, 2**23]),
        ):
            model = model_of(f"(float[2, 3] x) => (float[] y) {{ {graph} }}", shape=shape)
            self.assert_refuses(model, "its result, .* is over the device's limit", x=X)

    def test_external_data_stays_in_the_models_folder(self):
        (self.folder / "models").mkdir()
        for name in ("outside", "models/inside"):
            self.put(name, noise(3).tobytes())
        (self.folder / "models/link").symlink_to("../outside")
        (self.folder / "models/up").symlink_to("..")
        words = ["models/m.onnx", *self.input_words({"x": X})]
        for location, entries, cause in (
            ("../outside", {}, "folder"),
            (self.folder / "outside", {}, "folder"),
            ("link", {}, "folder"),
            ("up/outside", {}, "folder"),
            ("absent", {}, "absent"),
            ("inside", {"offset": 4}, r"\bw\b"),
            ("inside", {"offset": -4}, r"\bw\b"),
            ("inside", {"length": 2**60}, r"\bw\b"),
        ):
            with self.subTest(location=location, **entries):
                model = with_external_weights(location, **entries)
                self.put("models/m.onnx", model.SerializeToString())
                self.assert_fails(words, cause)
        self.put("models/m.onnx", with_external_weights("inside").SerializeToString())
        self.printed(*words)

    def test_names_reach_no_path_source_or_terminal(self):
        name = '../escaped"*/\n#error\n\x1b[2J%s\\'
        model = addition()
        node = model.graph.node[0]
        node.name = node.output[0] = model.graph.output[0].name = name
        node.input[1] = model.graph.initializer[0].name = name + "w"
        words = [self.save(model), *self.input_words({"x": X}), "--output-dir", "out"]
        text = self.printed(*words, "--profile", "--trace", "trace")
        files = {str(path.relative_to(self.folder)) for path in self.folder.rglob("*")}
        self.assertEqual(files, {"model.onnx", "in0.npy", "out", "out/0.npy", "trace"})
        self.assertNotIn("\x1b", text)
        self.assertNotIn("escaped", (self.folder / "trace").read_text())
        node.op_type = name
        self.assertNotIn("\x1b", self.assert_fails([self.save(model)], "escaped"))

    def test_no_partial_output(self):
        model = model_of(
            "(float[2, 3] x) => (float[2, 3] y, float[2, 3] z) { y = Neg (x) z = Abs (x) }"
        )
        self.assert_refuses(model, "absent/t.json: cannot write", "--trace", "absent/t.json", x=X)
        self.put("out", b"a file")
        self.assert_refuses(model, "out: cannot make", x=X)
        (self.folder / "out").unlink()
        (self.folder / "out/1.npy").mkdir(parents=True)
        self.put("out/0.npy", b"an earlier result")
        self.assert_refuses(model, "1.npy: cannot write", x=X)

    def test_photos_that_do_not_fit(self):
        np.save(self.folder / "photo.npy", np.zeros((4, 4, 3), np.uint8))
        np.save(self.folder / "empty.npy", np.zeros((0, 4, 3), np.uint8))
        self.assert_refuses(addition(), "but a photo is", "--image", "photo.npy")
        self.assert_refuses(addition(), "no input left", "--image", "photo.npy", status=2, x=X)
        model = model_of("(float[1, 3, 2, 2] x) => (float[1, 3, 2, 2] y) { y = Neg (x) }")
        self.assert_refuses(model, "at least a pixel", "--image", "empty.npy")
        self.assert_refuses(model, "deviation is 0", "--image", "photo.npy", "--deviation", "0")
        self.assert_fails(["model.onnx", "--image", "photo.npy"], "not a score for each class")

    def test_command_lines(self):
        self.assertIn("--output-dir", self.printed("--help"))
        self.assert_fails([], "MODEL", 2)
        self.assert_refuses(addition(), "no such", "--device", "no such", x=X)
        model = model_of("(float[batch, width] x) => (float[batch, width] y) { y = Neg (x) }")
        for options, cause in {
            "--input x": "NAME=FILE",
            "--input x=a --input x=b": "twice",
            "--bench": "--extent width=N",
            "--bench --extent width=0": "above 0",
            "--bench --extent breadth=2": "breadth",
            "--labels labels": "--image",
            "--image a --crop 2": "--crop",
            "--image a --mode area": "bicubic",
            "--image a --mean 1,2": "one number or three",
            "--fast": "--fast",
        }.items():
            self.assert_refuses(model, cause, *options.split(), status=2)
