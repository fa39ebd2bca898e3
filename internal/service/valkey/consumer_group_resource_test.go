package valkey_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/knownvalue"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	service "github.com/datatier/terraform-provider-datatier/internal/service/valkey"
)

const (
	groupType    = "datatier_valkey_consumer_group"
	groupAddress = groupType + ".test"
)

func TestAccValkeyConsumerGroup_basic(t *testing.T) {
	stream, server := acctest.Name(), shared(t)
	t.Cleanup(func() {
		server.run(t, "DEL", stream)
		server.in("3").run(t, "DEL", stream)
	})
	suite.ParallelTest(t, testAccCheckConsumerGroupDestroy(t),
		resource.TestStep{
			Config: testAccConsumerGroupConfig(stream, "billing", ""),
			ConfigStateChecks: acctest.Expect(groupAddress,
				map[string]knownvalue.Check{"database": knownvalue.StringExact("0")}),
			Check: onServer(func() { expect(t, "groups", server.groups(t, stream), "billing") }),
		},
		suite.ImportStep(groupAddress),
		acctest.IdentityImportStep(groupAddress),
		acctest.ListStep(groupType, fmt.Sprintf("stream = %q", stream), "0", stream, "billing"),
		resource.TestStep{
			Config:           testAccConsumerGroupConfig(stream, "billing", "database = 3"),
			ConfigPlanChecks: acctest.Plans(plancheck.ResourceActionDestroyBeforeCreate, groupAddress),
			Check: onServer(func() {
				expect(t, "groups of database 0", server.groups(t, stream), "")
				expect(t, "groups of database 3", server.in("3").groups(t, stream), "billing")
			}),
		},
	)
}

func TestAccValkeyConsumerGroup_disappears(t *testing.T) {
	stream, server := acctest.Name(), shared(t)
	t.Cleanup(func() { server.run(t, "DEL", stream) })
	suite.ParallelTest(t, testAccCheckConsumerGroupDestroy(t),
		acctest.DisappearsStep(testAccConsumerGroupConfig(stream, "billing", ""), groupAddress,
			func(acctest.Attributes) error {
				return server.do("XGROUP", "DESTROY", stream, "billing").Error()
			}),
	)
}

func TestAccValkeyConsumerGroup_readAndStreamDeleted(t *testing.T) {
	parallel(t)
	stream, server := acctest.Name(), shared(t).in("2")
	server.run(t, "XADD", stream, "1-0", "total", "10")
	server.run(t, "XADD", stream, "2-0", "total", "20")
	workspace := suite.At(string(server)).Workspace(t).
		Config(testAccConsumerGroupConfig(stream, "billing", `start_id = "1-0"`))
	workspace.Apply()
	position := func() string { return server.records(t, "XINFO", "GROUPS", stream)[0]["last-delivered-id"] }
	expect(t, "the start", position(), "1-0")

	server.run(t, "XREADGROUP", "GROUP", "billing", "worker", "STREAMS", stream, ">")
	workspace.Settled()
	config := testAccConsumerGroupConfig(stream, "billing", `start_id = "0"`)
	workspace.Config(config).Apply().Says("0 added, 1 changed, 0 destroyed")
	expect(t, "the position after start_id changed", position(), "2-0")

	// The ID leaves the database to the URL.
	suite.At(string(server)).Workspace(t).
		Config(testAccConsumerGroupConfig(stream, "billing", "") + acctest.ImportBlock(groupAddress, ","+stream+",billing")).
		Apply().Says("1 imported, 0 added, 0 changed")

	server.run(t, "DEL", stream)
	workspace.Apply().Says("1 added, 0 changed, 0 destroyed")
	expect(t, "groups", server.groups(t, stream), "billing")
	server.run(t, "DEL", stream)
	workspace.Destroy("-refresh=false")
}

func TestAccValkeyConsumerGroup_unreadEntriesAreGuarded(t *testing.T) {
	parallel(t)
	stream, server := acctest.Name(), shared(t)
	t.Cleanup(func() { server.run(t, "DEL", stream) })
	read := func() { server.run(t, "XREADGROUP", "GROUP", "billing", "worker", "NOACK", "STREAMS", stream, ">") }
	server.run(t, "XADD", stream, "1-0", "total", "10")
	workspace := suite.Workspace(t).Config(testAccConsumerGroupConfig(stream, "billing", `start_id = "0"`))
	workspace.Apply()
	read()
	for _, id := range []string{"2-0", "3-0", "4-0"} {
		server.run(t, "XADD", stream, id, "total", "10")
	}
	workspace.Fail("plan", "-replace="+groupAddress).Says("holds its position, 1-0, with 3 entries still to read")

	// The server cannot count across a gap.
	server.run(t, "XDEL", stream, "3-0")
	workspace.Fail("destroy").Says("holds its position, 1-0, with .*entries still to read")
	read()
	workspace.Destroy()
	expect(t, "groups", server.groups(t, stream), "")
	expect(t, "entries", server.integer(t, "XLEN", stream), 3)
}

func TestAccValkeyConsumerGroup_keyOfAnotherType(t *testing.T) {
	parallel(t)
	key, server := acctest.Name(), shared(t)
	server.run(t, "SET", key, "text")
	suite.Workspace(t).Config(testAccConsumerGroupConfig(key, "billing", "")).Fail("apply").
		Says("WRONGTYPE", "something other than a stream")
	expect(t, "the deleted keys", server.integer(t, "DEL", key), 1)
}

func TestValkeyConsumerGroup_invalid(t *testing.T) {
	acctest.ExpectError(t, suite.Validate(t, groupType, `{"stream": "s", "name": "g", "start_id": "latest"}`), "an entry's ID")
	acctest.ExpectError(t, suite.Validate(t, groupType, `{"stream": "s", "name": "g", "database": "main"}`),
		"number of a database")
}

func testAccCheckConsumerGroupDestroy(t *testing.T) resource.TestCheckFunc {
	c := sharedClient(t)
	return acctest.CheckDestroy(groupType, func(group acctest.Attributes) error {
		database, err := strconv.Atoi(group["database"])
		acctest.Must(t, err)
		_, err = service.FindGroupByKey(t.Context(), c, valkey.GroupKey{
			Database: database, Stream: group["stream"], Name: group["name"],
		})
		return err
	})
}

// groups returns the names of a stream's groups, joined by spaces.
func (n node) groups(t testing.TB, stream string) string {
	t.Helper()
	return strings.Join(column(n.records(t, "XINFO", "GROUPS", stream), "name"), " ")
}

func testAccConsumerGroupConfig(stream, name, arguments string) string {
	return fmt.Sprintf(`
resource "datatier_valkey_consumer_group" "test" {
  stream = %[1]q
  name   = %[2]q
  %[3]s
}
`, stream, name, arguments)
}

func TestAccValkeyConsumerGroup_serverForceDestroy(t *testing.T) {
	parallel(t)
	stream, server := acctest.Name(), shared(t)
	t.Cleanup(func() { server.run(t, "DEL", stream) })
	group := testAccConsumerGroupConfig(stream, "billing", "")
	workspace := suite.Workspace(t).Config(group)
	workspace.Apply()
	server.run(t, "XADD", stream, "*", "total", "10")

	line := fmt.Sprintf("force_destroy = [%q]", stream)
	workspace.Config("").Fail("plan").SaysOnce(line)
	workspace.Config(providerConfig(line)+group).Fail("plan", "-replace="+groupType+".test").Says("1 entry still to read")
	workspace.Config(providerConfig(line)).Apply()
	expect(t, "groups", server.groups(t, stream), "")
	expect(t, "entries", server.integer(t, "XLEN", stream), 1)
}
