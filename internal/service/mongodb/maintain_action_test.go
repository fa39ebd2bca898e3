package mongodb_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
)

func TestAccMongoDBMaintain_basic(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"insert": "orders", "documents": [{"total": 1}, {}, {}]}`)
	server.run(db, `{"collMod": "orders", "validator": {"total": {"$exists": true}}}`)
	server.run(db, `{"create": "metrics", "timeseries": {"timeField": "at"}}`)
	server.run(db, `{"create": "open", "viewOn": "orders", "pipeline": []}`)
	invoke := func(arguments string) (stored, error) {
		progress, err := suite.Invoke(t.Context(), t, "datatier_mongodb_maintain",
			fmt.Sprintf(`{"database": %q, %s}`, db, arguments))
		return stored{strings.Join(progress, "\n"), t}, err
	}

	progress, err := invoke(`"operation": "VALIDATE", "full": true`)
	acctest.Must(t, err)
	progress.has("Starting to validate 2 collections", `.orders": valid, with 3 documents, of which 2 do not match`,
		"Validation Has Warnings", "Finished 2 collections")

	compactions := func() int64 {
		return server.run("admin", `{"serverStatus": 1}`).Lookup("metrics", "commands", "compact", "total").AsInt64()
	}
	before := compactions()
	progress, err = invoke(`"operation": "compact", "collection": "orders"`)
	acctest.Must(t, err)
	progress.has(`.orders": freed `, "Finished 1 collection")
	if ran := compactions() - before; ran != 1 {
		t.Errorf("the server ran compact %d times, want once", ran)
	}

	for arguments, want := range map[string]string{
		`"operation": "compact", "collection": "open"`: "(?s)Unable to Maintain MongoDB Collections.*does not exist",
		`"operation": "compact", "full": true`:         "validate only",
		`"operation": "repair"`:                        "must be one of",
	} {
		_, err := invoke(arguments)
		acctest.ExpectError(t, err, want)
	}
}

// It is not parallel, as a fail point is the whole server's.
func TestAccMongoDBMaintain_compactThroughARouterSaysWhereToRunIt(t *testing.T) {
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"create": "orders"}`)
	server.run(db, `{"create": "jobs"}`)
	// This is the answer of a mongos.
	server.hold("failCommand", `{"failCommands": ["compact"], "errorCode": 115}`)
	_, err := suite.Invoke(t.Context(), t, "datatier_mongodb_maintain",
		fmt.Sprintf(`{"database": %q, "operation": "compact"}`, db))
	acctest.NewOutput(t, fmt.Sprint(err)).SaysOnce("CommandNotSupported").Says("a server for each shard")
}
