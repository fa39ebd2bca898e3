package postgresql

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
)

// LabelProvider is the name that BuildLabelProvider's library registers.
const LabelProvider = "sandbox"

const labelProviderSource = `
#include "postgres.h"
#include "fmgr.h"
#include "commands/seclabel.h"

PG_MODULE_MAGIC;

static void accept_any(const ObjectAddress *object, const char *label) {}

void _PG_init(void) { register_label_provider("` + LabelProvider + `", accept_any); }
`

// BuildLabelProvider compiles a label provider that accepts every label, as the server
// ships none that runs without SELinux. It returns the setting that loads it, and needs cc.
func BuildLabelProvider(ctx context.Context, box *sandbox.Sandbox) (setting string, err error) {
	bin, err := Bin(ctx, "")
	if err != nil {
		return "", err
	}
	headers, err := exec.CommandContext(ctx, filepath.Join(bin, "pg_config"), "--includedir-server").Output()
	if err != nil {
		return "", fmt.Errorf("finding the server's headers: %w", err)
	}
	dir, err := box.Dir("label-provider")
	if err != nil {
		return "", err
	}
	// conda-forge's headers were configured against a C library that had this file.
	if err := writeFiles(dir, map[string]string{"xlocale.h": "#include <locale.h>"}); err != nil {
		return "", err
	}
	library := filepath.Join(dir, "labels.so")
	compile := exec.CommandContext(ctx, "cc", "-shared", "-fPIC", "-I", strings.TrimSpace(string(headers)),
		"-idirafter", dir, "-o", library, "-x", "c", "-")
	if runtime.GOOS == "darwin" {
		compile.Args = append(compile.Args, "-undefined", "dynamic_lookup")
	}
	compile.Stdin = strings.NewReader(labelProviderSource)
	if err := sandbox.Run(compile); err != nil {
		return "", err
	}
	return "shared_preload_libraries=" + library, handOver(dir)
}
