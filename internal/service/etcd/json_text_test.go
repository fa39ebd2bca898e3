package etcd_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/cli"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

const looseJSON = `{"b": 1.0, "a": "<"}`

// jsonText draws JSON in the forms that a CLI might not keep.
func jsonText(depth int) *rapid.Generator[string] {
	leaves := []string{
		"null", "true", "0", "-0", "1.50", "0.1", "1e3", "1E-7", "1e999", "9007199254740993", `""`, `"<"`, `"\u003c"`,
		`"e\u0301"`, `"${x}"`, `"\n"`, "[]", "{}",
	}
	keys := []string{`"a"`, `"b"`, `"a b"`, `"for"`, `"null"`, `"1"`, `""`, `"%{x}"`}
	return rapid.Custom(func(t *rapid.T) string {
		kind := rapid.IntRange(0, 2).Draw(t, "kind")
		if depth == 0 || kind == 2 {
			return rapid.SampledFrom(leaves).Draw(t, "leaf")
		}
		members := rapid.SliceOfN(jsonText(depth-1), 1, 3).Draw(t, "members")
		comma := rapid.SampledFrom([]string{",", ",", ", "}).Draw(t, "comma")
		if kind == 0 {
			return "[" + strings.Join(members, comma) + "]"
		}
		for i := range members {
			members[i] = rapid.SampledFrom(keys).Draw(t, "key") + ":" + members[i]
		}
		return "{" + strings.Join(members, comma) + "}"
	})
}

func TestAccEtcdKey_generatedConfigurationKeepsJSONText(t *testing.T) {
	t.Parallel()
	from, source, _ := own(t, etcdsandbox.Options{})
	to, target, _ := own(t, etcdsandbox.Options{})
	texts := []string{looseJSON, " null", "verbatim:[1, 2]", "verbatim:words"}
	for seed := range 150 {
		texts = append(texts, jsonText(2).Example(seed))
	}
	keys := map[string]string{}
	for i, text := range texts {
		keys[fmt.Sprint("/", i)] = text
	}
	source.put(keys)

	copyByQuery(t, from, to, "datatier_etcd_key", len(keys))
	expect(t, "the copy", target.values(""), keys)
}

// copyByQuery demands that the generated configuration only imports, and applies it to the other server.
func copyByQuery(t *testing.T, from, to *acctest.Suite, resourceType string, count int) {
	t.Helper()
	workspace := from.WorkspaceOn(t, cli.Terraform)
	acctest.Must(t, workspace.Write("all.tfquery.hcl",
		fmt.Sprintf("list %q \"all\" {\n provider = datatier\n limit = 1000\n}", resourceType)))
	workspace.Succeed("query", "-generate-config-out=adopted.tf")
	workspace.Succeed("plan").Says(fmt.Sprintf("%d to import, 0 to add, 0 to change, 0 to destroy", count))

	copied := to.Workspace(t).Config(regexp.MustCompile(`(?ms)^import \{$.*?^\}$`).
		ReplaceAllString(workspace.Read("adopted.tf"), ""))
	copied.Apply()
	copied.Settled()
}

func TestAccEtcdKey_importLeavesJSONTextAlone(t *testing.T) {
	t.Parallel()
	const address, compacted = "datatier_etcd_key.test", `{"a":"\u003c","b":1}`
	for _, program := range []sandbox.Program{cli.Terraform, cli.OpenTofu} {
		suite, server, _ := own(t, etcdsandbox.Options{})
		server.put(map[string]string{"a": looseJSON})
		workspace := suite.WorkspaceOn(t, program).Config(acctest.ImportBlock(address, "a"))
		workspace.Succeed("plan", "-generate-config-out=adopted.tf", "-out=plan").
			Says("1 to import, 0 to add, 0 to change, 0 to destroy")
		workspace.Apply("plan")
		workspace.Succeed("state show", address).Omits("verbatim:")

		apply := func(value, want string) acctest.Output {
			t.Helper()
			acctest.Must(t, workspace.Write("adopted.tf",
				fmt.Sprintf("resource \"datatier_etcd_key\" \"test\" {\n key = \"a\"\n value = %q\n}", value)))
			output := workspace.Apply()
			expect(t, "the value", server.values("")["a"], want)
			return output
		}
		for _, form := range []string{compacted, looseJSON, "verbatim:" + looseJSON} {
			apply(form, looseJSON).Says("No changes")
		}
		apply("verbatim:"+compacted, compacted)
		// Any text but the imported one is drift.
		server.put(map[string]string{"a": " " + looseJSON})
		apply(compacted, compacted)
	}
}
