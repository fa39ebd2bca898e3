package provider_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/postgresql"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	fencedBlock    = regexp.MustCompile("(?ms)^ *```(\\w+)\n(.*?)^ *```$")
	declaration    = regexp.MustCompile(`(?m)^(?:resource|(action|data|ephemeral|module))((?: "\w+")+)`)
	randomPassword = regexp.MustCompile(`(?ms)^ephemeral "random_password".*?^}`)
	randomResult   = regexp.MustCompile(`ephemeral\.random_password\.\S+\.result`)
	fileCall       = regexp.MustCompile(`\bfile\("[^"]*"\)`)
	variableUse    = regexp.MustCompile(`\bvar\.(\w+)`)
)

type block struct{ language, text string }

func blocksOf(t *testing.T, page string) []block {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(root, "templates", "guides", page))
	acctest.Must(t, err)
	return parseBlocks(content)
}

func parseBlocks(content []byte) (blocks []block) {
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

// Each block is a module of its own, so that one run validates all. Terraform takes import and list blocks
// only in the root module.
func TestAccGuides_configurationsAreValid(t *testing.T) {
	t.Parallel()
	workspace := newWorkspace(t, cli.Terraform)
	pages, err := filepath.Glob(filepath.Join(root, "templates", "guides", "*.md"))
	acctest.Must(t, err)
	var modules strings.Builder
	for _, path := range pages {
		page := filepath.Base(path)
		for i, text := range configurationsOf(t, page) {
			name := fmt.Sprint(strings.TrimSuffix(page, ".md"), "_", i+1)
			switch {
			case strings.HasPrefix(text, "list "):
				acctest.Must(t, workspace.Write(name+".tfquery.hcl", text))
			case strings.Contains(text, "import {"):
				acctest.Must(t, workspace.Write(name+".tf", text))
			default:
				writeModule(t, filepath.Join(workspace.Dir, name), text)
				variables := variablesOf(t, filepath.Join(workspace.Dir, name))
				fmt.Fprintf(&modules, "module %q {\n source = \"./%[1]s\"\n%s}\n", name, variables)
			}
		}
	}
	workspace.Config(modules.String() + "resource \"terraform_data\" \"unknown\" {}\n").Succeed("get")
	workspace.Succeed("validate", "-query")
}

// configurationsOf returns a page's terraform blocks, each after those earlier ones that it refers to.
func configurationsOf(t *testing.T, page string) (configurations []string) {
	var earlier []string
	for _, b := range blocksOf(t, page) {
		if b.language != "terraform" {
			continue
		}
		whole := b.text
		for _, text := range slices.Backward(earlier) {
			if slices.ContainsFunc(declaration.FindAllStringSubmatch(text, -1), func(declared []string) bool {
				address := strings.Join(strings.Fields(strings.ReplaceAll(declared[1]+declared[2], `"`, "")), ".")
				return strings.Contains(whole, address) && !strings.Contains(whole, declared[0])
			}) {
				whole = text + whole
			}
		}
		earlier, configurations = append(earlier, b.text), append(configurations, whole)
	}
	return configurations
}

// writeModule adds what a guide leaves to its reader: the provider's source, variables, and the example module.
func writeModule(t *testing.T, dir, text string) {
	// The tests install no other provider. An ephemeral variable stands in for a random password.
	text = randomResult.ReplaceAllLiteralString(randomPassword.ReplaceAllLiteralString(text, ""), "var.random")
	text = fileCall.ReplaceAllLiteralString(text, "var.file")
	for _, used := range variableUse.FindAllStringSubmatch(text, -1) {
		if header := fmt.Sprintf("variable %q", used[1]); !strings.Contains(text, header) {
			text += fmt.Sprintf("%s { ephemeral = %t }\n", header, used[1] == "random")
		}
	}
	// Terraform does not validate a provider block that nothing uses.
	text += `data "datatier_etcd_server" "uses_the_provider" {}` + "\n"
	if !strings.Contains(text, "required_providers") {
		text += cli.Requirements
	}
	if strings.Contains(text, `"./modules/service"`) {
		copyFiles(t, "examples/modules/service/*.tf", filepath.Join(dir, "modules", "service"))
	}
	acctest.Must(t, os.MkdirAll(dir, 0o755))
	acctest.Must(t, os.WriteFile(filepath.Join(dir, "main.tf"), []byte(text), 0o600))
}

// TestAccTutorial sees the tutorial's output on a real server, so the README may quote only that.
func TestREADME_showsOnlyTheTutorialsOutput(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join(root, "README.md"))
	acctest.Must(t, err)
	samples := slices.DeleteFunc(parseBlocks(readme), func(b block) bool { return b.language != "text" })
	if len(samples) == 0 {
		t.Error("the README shows no output")
	}
	for _, sample := range samples {
		if !slices.Contains(blocksOf(t, "tutorial.md"), sample) {
			t.Errorf("the tutorial does not show:\n%s", sample.text)
		}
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
