package mongodb_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/released"
)

func TestAccMongoDB_stateWithCommentsInJSONOpens(t *testing.T) {
	_, _, configure := start(t)
	const config = `
locals {
  ordered = "%s${local.document}"
}

resource "datatier_mongodb_collection" "test" {
  database  = local.db
  name      = "orders"
  validator = local.ordered
}

resource "datatier_mongodb_index" "test" {
  database                  = local.db
  collection                = datatier_mongodb_collection.test.name
  keys                      = [{ field = "a", type = "asc" }]
  partial_filter_expression = local.ordered
  collation                 = "%s{\"locale\": \"en\"}"
}

resource "datatier_mongodb_view" "test" {
  database = local.db
  name     = "test"
  view_on  = "orders"
  pipeline = "%[1]s[{\"$match\": ${local.document}}]"
}

resource "datatier_mongodb_user" "test" {
  database    = local.db
  name        = "test"
  custom_data = local.ordered
}
%[3]s`
	document := fmt.Sprintf("locals {\n document = %q\n}", `{"origin":{"zone":1,"area":2}}`)
	old, err := released.Provider(t.Context())
	acctest.Must(t, err)
	current, err := os.Executable()
	acctest.Must(t, err)

	workspace := configure(config, `// Key order matters.\n`, `// English.\n`, document)
	acctest.Must(t, workspace.UseProvider(old))
	workspace.Apply()
	if !strings.Contains(workspace.Read("terraform.tfstate"), "// Key order matters.") {
		t.Fatal("the state has no comment")
	}
	acctest.Must(t, workspace.UseProvider(current))
	configure(config, "", "", document).Settled("-refresh=false")
	configure(config, "verbatim:", "", document).Settled()
}
