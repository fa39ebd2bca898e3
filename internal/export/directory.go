package export

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

var configurationFile = regexp.MustCompile(`(?i)\.(tf|tofu)(\.json)?$`)

// checkDirectory refuses one that has a configuration, which the export would overwrite or join.
func checkDirectory(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if configurationFile.MatchString(entry.Name()) {
			return client.Errorf(nil, "the directory %s already has %s", dir, entry.Name()).
				WithRemedy("Export into a new directory, and move over what you want to keep.")
		}
	}
	return err
}

// writeFiles writes all the files or none. They get their names only once all are whole.
func writeFiles(dir string, written files) (err error) {
	if err := checkDirectory(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, ".export-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for name, content := range written {
		if err := os.WriteFile(filepath.Join(staging, name), content.Bytes(), 0o644); err != nil {
			return err
		}
	}
	for name := range written {
		err = errors.Join(err, os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)))
	}
	if err != nil {
		for name := range written {
			_ = os.Remove(filepath.Join(dir, name)) // The one that failed is not there.
		}
	}
	return err
}
