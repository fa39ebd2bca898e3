package provider_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/provider"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
	"github.com/datatier/terraform-provider-datatier/names"
)

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

type block struct{ language, text string }

func blocksOf(t *testing.T, page string) (blocks []block) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(root, "templates", "guides", page))
	acctest.Must(t, err)
	for _, match := range fencedBlock.FindAllStringSubmatch(string(content), -1) {
		blocks = append(blocks, block{match[1], match[2]})
	}
	return blocks
}

// firstConfiguration is the one that a guide starts with.
func firstConfiguration(t *testing.T, page string) string {
	t.Helper()
	for _, b := range blocksOf(t, page) {
		if b.language == "terraform" {
			return b.text
		}
	}
	t.Fatalf("%s has no configuration", page)
	return ""
}

// The test of the module applies that of services.md, and etcd's tests that of secrets.md.
func TestAccGuides_startWithAValidConfiguration(t *testing.T) {
	t.Parallel()
	pages := []string{"adopting.md", "auditing.md", "ci.md", "protecting-data.md", "refactoring.md"}
	for _, service := range provider.ServicePackages() {
		pages = append(pages, service.Name+".md")
	}
	for _, page := range pages {
		t.Run(page, func(t *testing.T) {
			newWorkspace(t, cli.Terraform).Config(firstConfiguration(t, page)).Succeed("validate")
		})
	}
}

// Each configuration is added to main.tf, each shell block is run, and each text must be in the output before it.
func TestAccTutorial(t *testing.T) {
	t.Parallel()
	workspace := newWorkspace(t, acctest.CLI())
	acctest.Must(t, os.Remove(filepath.Join(workspace.Dir, "versions.tf")))
	server, err := postgresql.Start(t.Context(), acctest.Sandbox(t), postgresql.Options{})
	acctest.Must(t, err)
	workspace.Env[names.PostgreSQL.TestVariable(names.SettingURL)] = server.SuperuserURL()
	workspace.Env["PATH"] = server.Bin + string(os.PathListSeparator) + workspace.Env["PATH"]
	workspace.Env["TF_CLI_ARGS"] = "-no-color"
	program := workspace.Command(t.Context())

	preamble := fmt.Sprintf("terraform() { %q \"$@\"; }\n", program.Path)
	var configuration, printed string
	for _, b := range blocksOf(t, "tutorial.md") {
		switch {
		case b.language == "terraform":
			configuration += b.text
			workspace.Config(configuration)
		case b.language == "text":
			for paragraph := range strings.SplitSeq(b.text, "\n\n") {
				acctest.NewOutput(t, printed).SaysOnce(strings.Join(strings.Fields(paragraph), " "))
			}
		case strings.HasPrefix(b.text, "export "):
			preamble += b.text
		default:
			shell := exec.Command("sh", "-ec", preamble+b.text)
			shell.Dir, shell.Env = program.Dir, program.Env
			output, _ := shell.CombinedOutput() // The text that follows says whether it was to fail.
			printed = string(output)
		}
	}
}
