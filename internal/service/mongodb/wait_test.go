package mongodb_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
)

// Fail points are the whole server's, so these tests are not parallel.

const slowIndexConfig = `
resource "datatier_mongodb_index" "test" {
  database       = local.db
  collection     = "orders"
  name           = "slow"
  keys           = [{ field = "a", type = "asc" }]
  adopt_existing = %t
  timeouts {
    create = %q
  }
}
%s`

// hold makes index builds stop at a fail point until the function that it returns is called.
func (r raw) hold(failPoint, data string) (release func()) {
	r.t.Helper()
	r.run("admin", `{"configureFailPoint": %q, "mode": "alwaysOn", "data": %s}`, failPoint, data)
	release = func() { r.run("admin", `{"configureFailPoint": %q, "mode": "off"}`, failPoint) }
	r.t.Cleanup(release)
	return release
}

// buildID identifies the collection's running build, and is empty if there is none.
func (r raw) buildID(database, collection string) string {
	r.t.Helper()
	for _, index := range r.batch(database, `{"listIndexes": %q, "includeBuildUUIDs": true}`, collection) {
		if id, err := index.LookupErr("buildUUID"); err == nil {
			return id.String()
		}
	}
	return ""
}

// applyUntil applies until the provider has logged a text, calls act, and returns how the apply ended.
func applyUntil(t *testing.T, workspace *acctest.Workspace, logged string, act func(interrupt func())) (string, error) {
	t.Helper()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	acctest.Must(t, workspace.Write("log", ""))
	command := workspace.Command(ctx, "apply", "-auto-approve", "-no-color")
	command.Env = append(command.Env, "TF_LOG_PROVIDER=debug", "TF_LOG_SDK=off",
		"TF_LOG_PATH="+filepath.Join(workspace.Dir, "log"))
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	acctest.Must(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()

	acctest.Eventually(t, logged+" in the log", func() error {
		if len(ended) == 0 && !regexp.MustCompile(logged).MatchString(workspace.Read("log")) {
			return errors.New("it has not appeared")
		}
		return nil
	})
	if len(ended) > 0 {
		t.Fatalf("the apply ended early:\n%s", &output)
	}
	act(interrupt)
	err := <-ended
	return strings.Join(strings.Fields(output.String()), " "), err
}

func TestAccMongoDBIndex_interruptedBuildIsPickedUp(t *testing.T) {
	server := rawRoot(t)
	db := server.database()
	configure := configurer(suite.Workspace(t), db)
	server.run(db, `{"insert": "orders", "documents": [{"a": 1}, {"a": 2}, {"a": 1000}]}`)
	release := server.hold("hangIndexBuildDuringCollectionScanPhaseBeforeInsertion", `{"fieldsToMatch": {"a": 1000}}`)

	workspace := configure(slowIndexConfig, false, "1h", "")
	output, err := applyUntil(t, workspace, `Building index.*scanning collection, \d of 3`,
		func(interrupt func()) { interrupt() })
	if err == nil || !strings.Contains(output, "run terraform untaint") {
		t.Fatalf("want an error that says how to go on, got %v: %s", err, output)
	}
	workspace.Succeed("state show", indexAddress).Says(`ready\s+= false`, `tainted`)
	build := server.buildID(db, "orders")

	// A run that has lost its state is told too.
	configurer(suite.Workspace(t), db)(slowIndexConfig, false, "1h", "").Fail("apply").
		Says("already exists, as an index whose build has not finished", "adopt_existing")

	workspace.Succeed("untaint", indexAddress)
	output, err = applyUntil(t, workspace, "Building index", func(func()) {
		if build == "" || server.buildID(db, "orders") != build {
			t.Error("the first build did not go on")
		}
		release()
	})
	if err != nil || !strings.Contains(output, "0 added, 1 changed, 0 destroyed") {
		t.Fatalf("%v: %s", err, output)
	}
	workspace.Settled()
}

func TestAccMongoDBIndex_timeoutLeavesTheBuildAndSiblingsWaitForIt(t *testing.T) {
	server := rawRoot(t)
	db := server.database()
	configure := configurer(suite.Workspace(t), db)
	server.run(db, `{"insert": "orders", "documents": [{"a": 1}]}`)
	release := server.hold("hangAfterStartingIndexBuildUnlocked", "{}")

	// On a busy machine the time may run out before the build has been asked for.
	workspace := configure(slowIndexConfig, false, "1s", "")
	acctest.Eventually(t, "a build", func() error {
		workspace.Fail("apply").Says("timed out", "Raise timeouts.create")
		if server.buildID(db, "orders") == "" {
			return errors.New("none is running")
		}
		return nil
	})
	build := server.buildID(db, "orders")

	configure = configurer(suite.Workspace(t), db)
	workspace = configure(slowIndexConfig, true, "1h", `
resource "datatier_mongodb_collection" "test" {
  database         = local.db
  name             = "orders"
  validation_level = "moderate"
  adopt_existing   = true
}`)
	output, err := applyUntil(t, workspace,
		`(?s)Waiting for index builds to end.*Building index|Building index.*Waiting for index builds to end`, func(func()) {
			if server.buildID(db, "orders") != build {
				t.Error("the deadline aborted the build")
			}
			release()
		})
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	workspace.Settled()
	server.collection(db, "orders").has(`"validationLevel":"moderate"`)
}

func TestAccMongoDBIndex_buildsLeaveAConnectionForOtherCommands(t *testing.T) {
	server := rawRoot(t)
	db := server.database()
	settings := client.NewSettings(suite.URL(t))
	settings.MaxConnections = 3
	c, err := mongodb.New(settings)
	acctest.Must(t, err)
	defer c.Close()
	acctest.Eventually(t, "the server", func() error { return c.Ping(t.Context()) })

	server.run(db, `{"insert": "orders", "documents": [{}]}`)
	release := server.hold("hangAfterStartingIndexBuildUnlocked", "{}")
	orders := mongodb.Namespace{Database: db, Name: "orders"}
	var builds errgroup.Group
	for _, field := range []string{"a", "b", "c"} {
		index := mongodb.Index{IndexName: mongodb.IndexName{Collection: orders, Name: field},
			Keys: []mongodb.Key{{Field: field, Type: mongodb.Ascending}}}
		builds.Go(func() error { return c.BuildIndex(t.Context(), index) })
	}
	acctest.Eventually(t, "a build", func() error {
		if indexes := collect(t, c.ListIndexes(t.Context(), orders)); len(indexes) != 1 || !indexes[0].Building {
			return fmt.Errorf("there are %d indexes", len(indexes))
		}
		return nil
	})
	release()
	acctest.Must(t, builds.Wait())
}
