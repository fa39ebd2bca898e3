package export

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

// summarize writes the counts, and then what the configuration lacks.
func summarize(to io.Writer, options Options, surveys []*survey) {
	var total, variables, accounts, values int
	counts := map[string]int{}
	for _, s := range surveys {
		for _, r := range s.resources {
			total, variables = total+1, variables+len(r.Secrets)
			counts[r.kind.Name]++
			if r.kind.Key.Schema.IsSensitive(names.AttrPassword) {
				accounts++
			}
			if r.valueAttribute() != "" {
				values++
			}
		}
	}
	fmt.Fprintf(to, "Wrote %s to %s.\n", report.Count(total, "resource", "resources"), options.Out)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(to, "%7d %s\n", counts[name], name)
	}
	if accounts > 0 {
		fmt.Fprintf(to, "\nThe accounts' passwords are not exported, and an import leaves each as it is.\n")
	}
	if values > 0 {
		fmt.Fprintf(to, "\nThe values of %s are written as they are. Check that none is secret before you commit them.\n",
			report.Count(values, "key", "keys"))
	}
	if variables > 0 {
		fmt.Fprintf(to, "Give a value to %s, for the secrets that objects cannot be made without.\n",
			report.Count(variables, "variable", "variables"))
	}

	// A listing reports an omission as a sentence with no key, and what it could not read may hold a match.
	scope := ""
	if options.Prefix != "" {
		scope = " (this list is not limited to -prefix)"
	}
	for _, s := range surveys {
		for _, warning := range s.warnings {
			fmt.Fprintf(to, "\n%s: %s\n", warning.Summary(), warning.Detail())
		}
		if len(s.leftOut) > 0 {
			fmt.Fprintf(to, "\nLeft out of %s%s:\n", s, scope)
		}
		for _, omission := range s.leftOut {
			fmt.Fprintf(to, "  - %s\n", omission)
		}
	}
}
