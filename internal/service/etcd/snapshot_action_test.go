package etcd_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

func TestAccEtcdSnapshot_restores(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	file := filepath.Join(t.TempDir(), "etcd.db")
	acctest.Must(t, os.WriteFile(file, []byte("an older snapshot"), 0o644))
	keys := map[string]string{"/shop/mode": "live", "/shop/\xff": strings.Repeat("\x00\xff", 100_000)}
	raw.put(keys)

	workspace := at.WorkspaceOn(t, cli.Terraform).Config(fmt.Sprintf(`
action "datatier_etcd_snapshot" "test" {
  config {
    path = %[1]q
  }
}

resource "terraform_data" "test" {
  lifecycle {
    action_trigger {
      events  = [after_create]
      actions = [action.datatier_etcd_snapshot.test]
    }
  }
}`, file))
	output := workspace.Apply()
	content, err := os.ReadFile(file)
	acctest.Must(t, err)
	output.Says(fmt.Sprintf("%d bytes, SHA-256 %x", len(content), sha256.Sum256(content)))
	info, err := os.Stat(file)
	acctest.Must(t, err)
	expect(t, "mode", info.Mode().Perm(), 0o600)
	workspace.Apply().Omits("Saving")

	_, _, cluster := own(t, etcdsandbox.Options{Snapshot: file})
	restored, err := logIn(t, cluster.URL, url.UserPassword("root", rootPassword))
	acctest.Must(t, err)
	expect(t, "restored keys", maps.Equal(restored.values(""), keys), true)
}

func TestAccEtcdSnapshot_failureKeepsTheOldFile(t *testing.T) {
	t.Parallel()
	at, raw, cluster := own(t, etcdsandbox.Options{RootPassword: rootPassword})
	raw.addUser("app")
	dir := t.TempDir()
	file := filepath.Join(dir, "etcd.db")
	acctest.Must(t, os.WriteFile(file, []byte("old"), 0o600))
	save := func(as *acctest.Suite, path string) error {
		_, err := as.Invoke(t.Context(), t, "datatier_etcd_snapshot", fmt.Sprintf(`{"path": %q}`, path))
		return err
	}

	acctest.ExpectError(t, save(at.At(withLogin(t, cluster.URL, "app", acctest.Password)), file),
		`(?s)Unable to Save etcd Snapshot.*permission denied.*"root"`)
	acctest.ExpectError(t, save(at, dir), "is not a regular file")
	acctest.ExpectError(t, save(at, filepath.Join(dir, "absent", "etcd.db")), "no such file or directory")

	files, err := filepath.Glob(filepath.Join(dir, "*"))
	acctest.Must(t, err)
	expect(t, "files", files, []string{file})
	content, err := os.ReadFile(file)
	acctest.Must(t, err)
	expect(t, "content", string(content), "old")
}

func TestAccEtcdSnapshot_timeout(t *testing.T) {
	t.Parallel()
	box := acctest.Sandbox(t)
	silent, err := relay.Start(box, closedAddress(t, box))
	acctest.Must(t, err)
	acctest.Must(t, silent.Set(relay.Silent))
	_, err = suite.At(silent.Address).Invoke(t.Context(), t, "datatier_etcd_snapshot",
		fmt.Sprintf(`{"path": %q, "timeout": 1}`, filepath.Join(t.TempDir(), "etcd.db")))
	acctest.ExpectError(t, err, `(?s)timed out.*Raise timeout`)
}
