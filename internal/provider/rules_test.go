package provider_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/generate/snapshot"
	"github.com/datatier/terraform-provider-datatier/internal/provider"
	"github.com/datatier/terraform-provider-datatier/internal/sweep"
	"github.com/datatier/terraform-provider-datatier/names"
)

const root = "../.."

var secretName = regexp.MustCompile(`(^|_)(password|token|secret|credentials|uris?|conninfo|private_key|client_key)$`)

// rules checks types against the rules, and knows which exemptions it has used.
type rules struct {
	*testing.T
	used map[string]bool
}

func (r rules) demand(holds bool, subject, rule string) {
	r.Helper()
	switch key := strings.TrimPrefix(subject, "resource/"+names.Provider+"_") + ": " + rule; {
	case holds:
	case exemptions[key] != "":
		r.used[key] = true
	default:
		r.Errorf("%q fails, and is not among the exemptions", key)
	}
}

func TestEveryTypeKeepsTheRules(t *testing.T) {
	schemas, err := snapshot.Schemas(t.Context(), provider.New("test"))
	acctest.Must(t, err)
	server := providerserver.NewProtocol6(provider.New("test"))()
	identities, err := server.GetResourceIdentitySchemas(t.Context(), &tfprotov6.GetResourceIdentitySchemasRequest{})
	acctest.Must(t, err)
	r := rules{T: t, used: map[string]bool{}}

	for subject, schema := range schemas {
		r.describes(subject, schema)
		kind, name, isType := strings.Cut(subject, "/")
		if !isType {
			continue
		}
		r.demand(attributeOf(schema, names.AttrServer) != nil, subject, "server")
		r.demand(exists("docs", kind+"s", strings.TrimPrefix(name, names.Provider+"_")+".md"), subject, "page")
		r.demand(kind == "list-resource" || exists("examples", kind+"s", name, kind+".tf"), subject, "example")
	}
	for _, service := range provider.ServicePackages() {
		r.demand(exists("docs", "guides", service.Name+".md"), service.Name, "guide")
		r.demand(schemas["data-source/"+service.TypePrefix()+"server"] != nil, service.Name, "server data source")
		r.demand(len(service.Actions) > 0, service.Name, "action")
		for name := range service.Keys {
			r.demand(identities.IdentitySchemas[name] != nil, "resource/"+name, "identity")
			r.resource(service, name, schemas)
		}
	}
	for key := range exemptions {
		if !r.used[key] {
			t.Errorf("the exemption %q is not needed", key)
		}
	}
}

func (r rules) describes(subject string, schema *tfprotov6.Schema) {
	r.demand(strings.TrimSpace(schema.Block.Description) != "", subject, "description")
	snapshot.Walk(subject, schema.Block,
		func(at string, attribute *tfprotov6.SchemaAttribute) {
			r.demand(strings.HasSuffix(strings.TrimSpace(attribute.Description), "."), at, "description")
			isSecret := secretName.MatchString(attribute.Name) && attribute.Type.String() != "tftypes.Bool"
			r.demand(attribute.Sensitive || !isSecret, at, "sensitive")
		},
		func(at string, block *tfprotov6.SchemaNestedBlock) {
			r.demand(block.Block.Description != "" || block.TypeName == names.AttrTimeouts, at, "description")
		})
}

func (r rules) resource(service *framework.ServicePackage, name string, schemas map[string]*tfprotov6.Schema) {
	subject := "resource/" + name
	r.demand(exists("examples", "resources", name, "import.sh"), subject, "import")
	queried := slices.ContainsFunc([]string{"adopt.tfquery.hcl", "policies.tfquery.hcl"}, func(file string) bool {
		return contains(`list "`+name+`"`, "examples", "query", service.Name, file)
	})
	r.demand(schemas["list-resource/"+name] != nil && queried, subject, "list resource")
	swept := slices.ContainsFunc(service.Sweepers(""), func(task sweep.Task) bool { return task.Type == name })
	r.demand(swept, subject, "sweeper")
	file := strings.TrimPrefix(name, service.TypePrefix()) + "_resource_test.go"
	for _, test := range []string{"_basic", "_disappears"} {
		r.demand(contains(test+"(", "internal", "service", service.Name, file), subject, "test"+test)
	}
	for _, attribute := range schemas[subject].Block.Attributes {
		if attribute.Sensitive && !attribute.WriteOnly {
			twin := attributeOf(schemas[subject], attribute.Name+"_wo")
			r.demand(twin != nil && twin.WriteOnly, subject+"."+attribute.Name, "write-only twin")
		}
	}
}

func TestSchemaBreaksNoUserUnannounced(t *testing.T) {
	taken, err := snapshot.Take(t.Context(), provider.New("test"), provider.ServicePackages())
	acctest.Must(t, err)
	acctest.Must(t, taken.Check(root))
}

func TestBinaryLinksNoTestCodeOrServer(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", root).Output()
	acctest.Must(t, err)
	if !strings.Contains(string(output), "/internal/service/") {
		t.Fatalf("these are not the provider's packages:\n%s", output)
	}
	forbidden := regexp.MustCompile(`(?m)^.*(terraform-plugin-testing|sdk/v2/helper/(resource|schema)|` +
		`/internal/(sandbox|acctest|generate)(/|$)|nats-server|etcd/server|amqp091|pgregory).*$`)
	if linked := forbidden.FindAllString(string(output), -1); len(linked) > 0 {
		t.Errorf("the binary links %q", linked)
	}
}

func attributeOf(schema *tfprotov6.Schema, name string) *tfprotov6.SchemaAttribute {
	for _, attribute := range schema.Block.Attributes {
		if attribute.Name == name {
			return attribute
		}
	}
	return nil
}

func exists(path ...string) bool { return contains("", path...) }

func contains(text string, path ...string) bool {
	content, err := os.ReadFile(filepath.Join(root, filepath.Join(path...)))
	return err == nil && strings.Contains(string(content), text)
}
