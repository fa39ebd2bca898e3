package verbatim

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestStrip(t *testing.T) {
	for argument, want := range map[string]string{
		`verbatim:{"b": 1}`: `{"b": 1}`, "verbatim: []\n": " []\n", "verbatim:verbatim:[]": "verbatim:[]",
		"verbatim:words": "verbatim:words", "verbatim:123": "verbatim:123", "verbatim:": "verbatim:",
		"[]": "[]", "Verbatim:[]": "Verbatim:[]",
	} {
		if got := Strip(argument); got != want {
			t.Errorf("Strip(%q) = %q, want %q", argument, got, want)
		}
	}
}

func TestAnyTextHasAnArgument(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(
			rapid.SliceOfN(rapid.SampledFrom([]string{Mark, "[", "]", "1", " ", "x"}), 0, 6).Draw(t, "parts"), "")
		if got := Strip(Escape(text)); got != text {
			t.Fatalf("%q comes back as %q", text, got)
		}
	})
}

func TestGenerated(t *testing.T) {
	for argument, want := range map[string]string{
		"plain": "plain", "1.50": "1.50", ` "x"`: ` "x"`, "{broken": "{broken", "verbatim:[ ]": "verbatim:[ ]",
		`{"b": 1, "a": null}`: `{"a":null,"b":1}`, "[1.0, 1e3]": "[1,1000]", `["<"]`: `["\u003c"]`, " null": "null",
		"[9007199254740993]": "[9007199254740993]",
	} {
		if got, ok := Generated(argument); got != want || !ok {
			t.Errorf("Generated(%q) = %q, %t; want %q", argument, got, ok, want)
		}
	}
	for _, argument := range []string{"[1e999999999]", `{"for":1}`} {
		if _, ok := Generated(argument); ok {
			t.Errorf("Generated(%q) would load", argument)
		}
	}
}
