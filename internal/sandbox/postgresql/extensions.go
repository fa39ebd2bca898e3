package postgresql

import (
	"os"
	"path/filepath"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// WriteExtensions saves control files and scripts by their names, as the server ships no extension that
// has tables. It returns the value of extension_control_path, which needs PostgreSQL 18, that finds them.
func WriteExtensions(box *sandbox.Sandbox, files map[string]string) (path string, err error) {
	dir, err := box.Dir("extensions")
	if err != nil {
		return "", err
	}
	inner := filepath.Join(dir, "extension")
	if err := os.Mkdir(inner, 0o700); err != nil {
		return "", err
	}
	if err := writeFiles(inner, files); err != nil {
		return "", err
	}
	return dir, handOver(dir)
}
