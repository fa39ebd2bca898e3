package postgresql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// guardedContents says what an object holds. Definitions, unlike data, may be other resources of the configuration.
func guardedContents(listing client.Listing[postgresql.Content]) (framework.Contents, error) {
	contents, err := client.Collect(listing)
	if err != nil || len(contents) == 0 {
		return framework.Contents{}, err
	}
	return framework.Contents{Held: describeContents(contents), MaybeManaged: !hasData(contents)}, nil
}

// cascadeLosses says what a drop takes from other objects because flag is set.
func cascadeLosses(flag string, listing client.Listing[postgresql.Content]) ([]framework.Loss, error) {
	contents, err := client.Collect(listing)
	if err != nil || len(contents) == 0 {
		return nil, err
	}
	return []framework.Loss{{
		Attribute: flag,
		What:      describeContents(contents) + ", which " + flag + " would drop with it",
		Remedy:    "Change those first, so that they no longer depend on it.",
		Undecided: !hasData(contents),
	}}, nil
}

func hasData(contents []postgresql.Content) bool {
	return slices.ContainsFunc(contents, func(content postgresql.Content) bool { return content.Data })
}

// describeContents counts each kind, as in "2 tables (a.b, a.c), 1 function (a.f)". It takes them in order of kind.
func describeContents(contents []postgresql.Content) string {
	var kinds []string
	for len(contents) > 0 {
		var (
			kind     = contents[0].Kind
			count    int64
			examples []string
		)
		for ; len(contents) > 0 && contents[0].Kind == kind; contents = contents[1:] {
			count, examples = count+contents[0].Count, append(examples, contents[0].Name)
		}
		plural := kind + "s"
		if stem, ok := strings.CutSuffix(kind, "y"); ok {
			plural = stem + "ies"
		}
		kinds = append(kinds, report.Count(count, kind, plural)+firstFew(examples))
	}
	return strings.Join(kinds, ", ")
}

// firstFew returns " (a, b, c, ...)", or nothing for objects that have no names.
func firstFew[T any](objects []T) string {
	const shown = 3
	var examples []string
	for _, object := range objects[:min(len(objects), shown)] {
		examples = append(examples, fmt.Sprint(object))
	}
	switch {
	case examples[0] == "":
		return ""
	case len(objects) > shown:
		examples = append(examples, "...")
	}
	return " (" + strings.Join(examples, ", ") + ")"
}
