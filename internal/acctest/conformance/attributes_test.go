package conformance

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

func TestClassificationFaults(t *testing.T) {
	edit := func(attribute string, outcome Outcome) []Edit {
		return []Edit{{Attribute: attribute, To: "1", Outcome: outcome}}
	}
	for name, test := range map[string]struct {
		flags     []string
		dataCase  DataCase
		unrelated string
		want      string
	}{
		"all classified": {
			dataCase: DataCase{Edits: edit("limit", Harmless)}, unrelated: "password keys mirror",
		},
		"nested paths": {
			dataCase: DataCase{Edits: edit("mirror.name", Harmless)}, unrelated: "limit password keys.field mirror.start",
		},
		"left out": {
			dataCase: DataCase{Edits: edit("limit", Harmless)}, unrelated: "mirror.name",
			want: ": password, keys.field, mirror.start",
		},
		"edit of a block": {
			dataCase: DataCase{Edits: edit("mirror", Harmless)}, unrelated: "limit password keys",
			want: "mirror.name, mirror.start",
		},
		"unknown edit": {
			dataCase: DataCase{Edits: edit("lim", Harmless)}, unrelated: "limit password keys mirror", want: `"lim" is not`,
		},
		"unknown unrelated": {
			dataCase: DataCase{Edits: edit("limit", Harmless)}, unrelated: "password keys mirror age", want: `"age" is not`,
		},
		"no outcome": {
			dataCase: DataCase{Edits: edit("limit", 0)}, unrelated: "password keys mirror", want: "no Outcome",
		},
		"bare refusal": {
			dataCase: DataCase{Edits: edit("limit", Refused)}, unrelated: "password keys mirror", want: "needs Says",
		},
		"only destroyed": {
			dataCase:  DataCase{Edits: []Edit{{Action: Destroy, Attribute: "limit", From: "1", Outcome: Harmless}}},
			unrelated: "password keys mirror", want: "Unrelated: limit",
		},
		"both flags": {
			flags:    []string{"force_destroy", "allow_data_loss"},
			dataCase: DataCase{Guarded: true, Edits: edit("limit", Discards)}, unrelated: "password keys mirror",
		},
		"guard not tried": {
			flags:    []string{"force_destroy"},
			dataCase: DataCase{Edits: edit("limit", Guarded)}, unrelated: "password keys mirror", want: "force_destroy",
		},
		"flag not needed": {
			flags:    []string{"allow_data_loss"},
			dataCase: DataCase{Edits: edit("limit", Harmless)}, unrelated: "password keys mirror", want: "allow_data_loss",
		},
	} {
		test.dataCase.Type, test.dataCase.Start = "box", func(*testing.T) DataServer { return DataServer{} }
		faults := classificationFaults(
			map[string]*tfprotov6.Schema{"box": {Block: box(test.flags...)}},
			[]DataCase{test.dataCase},
			[]Unrelated{{Type: "box", Attributes: strings.Fields(test.unrelated), Reason: "a label"}})
		if len(faults) != min(len(test.want), 1) || !strings.Contains(strings.Join(faults, ""), test.want) {
			t.Errorf("%s: got %q, want %q", name, faults, test.want)
		}
	}
}

func TestClassificationFaults_types(t *testing.T) {
	schemas := map[string]*tfprotov6.Schema{"box": {Block: box()}}
	faults := classificationFaults(schemas, nil, []Unrelated{{Type: "boks", Reason: "a label"}})
	if len(faults) != 2 || faults[0] != "boks: there is no such resource type" ||
		!strings.HasPrefix(faults[1], "box: these have no edit") {
		t.Errorf("got %q, want the misspelt type and the one that nobody named", faults)
	}
}
