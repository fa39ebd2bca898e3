package export

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// summarize writes the counts, and then what the configuration lacks.
func summarize(to io.Writer, dir string, surveys []*survey) {
	total, variables, counts := 0, 0, map[string]int{}
	for _, s := range surveys {
		for _, r := range s.resources {
			total, variables = total+1, variables+len(r.Secrets)
			counts[r.kind.Name]++
		}
	}
	fmt.Fprintf(to, "Wrote %s to %s.\n", report.Count(total, "resource", "resources"), dir)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(to, "%7d %s\n", counts[name], name)
	}
	fmt.Fprintf(to, "\nNo password is exported, and an import leaves each as it is.\n")
	if variables > 0 {
		fmt.Fprintf(to, "Give a value to %s, for the secrets that objects cannot be made without.\n",
			report.Count(variables, "variable", "variables"))
	}

	for _, s := range surveys {
		for _, warning := range s.warnings {
			fmt.Fprintf(to, "\n%s: %s\n", warning.Summary(), warning.Detail())
		}
		if len(s.leftOut) > 0 {
			fmt.Fprintf(to, "\nLeft out of %s:\n", s)
		}
		for _, omission := range s.leftOut {
			fmt.Fprintf(to, "  - %s\n", omission)
		}
	}
}
