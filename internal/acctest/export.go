package acctest

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/export"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
)

// Export runs the export on the suite's server, and returns the files by name and the summary.
func (s *Suite) Export(t testing.TB, options export.Options) (map[string]string, Output) {
	t.Helper()
	options.Out = t.TempDir()
	var summary strings.Builder
	Must(t, export.Run(t.Context(), options, s.environment(t), []*framework.ServicePackage{s.Service}, io.Discard, &summary))

	entries, err := os.ReadDir(options.Out)
	Must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(options.Out, entry.Name()))
		Must(t, err)
		files[entry.Name()] = string(content)
	}
	return files, NewOutput(t, summary.String())
}
