package nats_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/service/nats"
)

const objectStoreAddress = "datatier_nats_object_store.test"

func TestAccNATSObjectStore_basic(t *testing.T) {
	server, name, twin := connect(t, suite.URL(t)), acctest.Name(), acctest.Name()
	server.removeAfterwards("OBJ_" + twin)
	suite.ParallelTest(t, testAccCheckObjectStoreDestroy(t),
		resource.TestStep{Config: testAccObjectStoreConfig(name, ""), Check: onServer(func() {
			must(server.CreateObjectStore(t.Context(), jetstream.ObjectStoreConfig{Bucket: twin}))(t)
			server.expectTwins("OBJ_"+name, "OBJ_"+twin)
		})},
		suite.ImportStep(objectStoreAddress),
		acctest.IdentityImportStep(objectStoreAddress),
		acctest.ListStep("datatier_nats_object_store", fmt.Sprintf("name_prefix = %q", name), name),
	)
}

func TestAccNATSObjectStore_disappears(t *testing.T) {
	server, name := connect(t, suite.URL(t)), acctest.Name()
	suite.ParallelTest(t, testAccCheckObjectStoreDestroy(t),
		acctest.DisappearsStep(testAccObjectStoreConfig(name, ""), objectStoreAddress, func(acctest.Attributes) error {
			return server.DeleteObjectStore(t.Context(), name)
		}),
	)
}

func TestAccNATSObjectStore_keepsItsObjects(t *testing.T) {
	server, name := parallel(t), acctest.Name()
	workspace := suite.Workspace(t).Config(testAccObjectStoreConfig(name, ""))
	workspace.Apply()
	store := must(server.ObjectStore(t.Context(), name))(t)
	must(store.PutString(t.Context(), "invoice.pdf", "pages"))(t)

	workspace.Config(testAccObjectStoreConfig(name,
		"description = \"invoices\"\nttl = \"24h\"\nmax_bucket_size = 100000\ncompression = true")).
		Apply().Says("0 added, 1 changed, 0 destroyed")
	workspace.Settled()
	server.expectStream("OBJ_"+name, `{"config": {"description": "invoices", "max_age": 86400e9, "max_bytes": 100000,
		"compression": "s2"}}`)

	workspace.Config(testAccObjectStoreConfig(name,
		`storage = "memory"`)).Fail("plan").Says(`changing storage replaces it, and it holds 1 object\.`)
	if got := must(store.GetString(t.Context(), "invoice.pdf"))(t); got != "pages" {
		t.Errorf("the object holds %q", got)
	}
	acctest.Must(t, store.Delete(t.Context(), "invoice.pdf"))
	workspace.Destroy()
	server.expectNoStream("OBJ_" + name)
}

func testAccCheckObjectStoreDestroy(t *testing.T) resource.TestCheckFunc {
	return acctest.CheckDestroy("datatier_nats_object_store", func(attributes acctest.Attributes) error {
		_, err := nats.FindBucketByName(t.Context(), testClient(t).ObjectStores(), attributes["name"])
		return err
	})
}

func testAccObjectStoreConfig(name, settings string) string {
	return fmt.Sprintf(`
resource "datatier_nats_object_store" "test" {
  name = %[1]q
  %[2]s
}
`, name, settings)
}
