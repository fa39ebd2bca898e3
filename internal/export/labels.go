package export

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/names"
)

const longestLabel = 80

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// assignLabels names each resource after its name, or after its whole key if another of its type has that name.
func assignLabels(surveys []*survey) {
	taken, repeats := map[string]bool{}, map[string]int{}
	for _, s := range surveys {
		shared := map[string]int{}
		for _, r := range s.resources {
			shared[r.kind.Name+"."+label(r.name())]++
		}
		// Of several names that give one label, the one that is spelled like it comes first.
		var ordered, others []*resource
		for _, r := range s.resources {
			if r.name() == label(r.name()) {
				ordered = append(ordered, r)
			} else {
				others = append(others, r)
			}
		}
		for _, r := range append(ordered, others...) {
			words := r.kind.Key.Parts(r.State)
			if slices.Contains(r.kind.Key.Attributes, names.AttrName) && shared[r.kind.Name+"."+label(r.name())] == 1 {
				words = []string{r.name()}
			}
			if s.server != names.DefaultServer {
				words = append([]string{s.server}, words...)
			}
			plain := label(words...)
			for r.label = plain; taken[r.address()]; {
				repeats[r.kind.Name+"."+plain]++
				r.label = fmt.Sprintf("%s_%d", plain, repeats[r.kind.Name+"."+plain]+1)
			}
			taken[r.address()] = true
		}
	}
}

// label makes an identifier of any words.
func label(words ...string) string {
	text := notInLabel.ReplaceAllString(strings.ToLower(strings.Join(words, "_")), "_")
	text = strings.Trim(text[:min(len(text), longestLabel)], "_")
	switch {
	case text == "":
		return "this"
	case text[0] <= '9':
		return "_" + text
	}
	return text
}

func (r *resource) address() string { return r.kind.Name + "." + r.label }

// name is what other objects call it by. It is empty for one that has none.
func (r *resource) name() string { return r.State.String(names.AttrName) }
