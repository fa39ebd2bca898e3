package mongodb_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	mongodbsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/mongodb"
	service "github.com/datatier/terraform-provider-datatier/internal/service/mongodb"
)

var suite = acctest.NewSuite(service.ServicePackage(), mongodbsandbox.Service)

func TestMain(m *testing.M) { suite.Main(m) }

// raw talks to a server through the driver alone.
type raw struct {
	*mongo.Client
	t testing.TB
}

func rawAt(t testing.TB, address string, more ...*options.ClientOptions) raw {
	t.Helper()
	driver, err := mongo.Connect(append([]*options.ClientOptions{options.Client().ApplyURI(address)}, more...)...)
	acctest.Must(t, err)
	t.Cleanup(func() { _ = driver.Disconnect(context.Background()) })
	return raw{driver, t}
}

func rawRoot(t testing.TB) raw {
	t.Helper()
	return rawAt(t, suite.URL(t))
}

// try runs a command that is written in Extended JSON.
func (r raw) try(database, format string, args ...any) (bson.Raw, error) {
	var command bson.D
	if err := bson.UnmarshalExtJSON(fmt.Appendf(nil, format, args...), false, &command); err != nil {
		return nil, err
	}
	return r.Database(database).RunCommand(context.Background(), command).Raw()
}

func (r raw) run(database, format string, args ...any) bson.Raw {
	r.t.Helper()
	reply, err := r.try(database, format, args...)
	acctest.Must(r.t, err)
	return reply
}

// stored is what the server answered, in relaxed Extended JSON.
type stored struct {
	text string
	t    testing.TB
}

// documents returns those at a path of the answer.
func (r raw) documents(reply bson.Raw, path ...string) []bson.Raw {
	r.t.Helper()
	var documents []bson.Raw
	acctest.Must(r.t, reply.Lookup(path...).Unmarshal(&documents))
	return documents
}

func (r raw) batch(database, format string, args ...any) []bson.Raw {
	r.t.Helper()
	return r.documents(r.run(database, format, args...), "cursor", "firstBatch")
}

func (r raw) named(documents []bson.Raw, key, name string) stored {
	r.t.Helper()
	for _, document := range documents {
		if document.Lookup(key).StringValue() == name {
			text, err := bson.MarshalExtJSON(document, false, false)
			acctest.Must(r.t, err)
			return stored{string(text), r.t}
		}
	}
	return stored{t: r.t}
}

func (r raw) user(database, name string) stored {
	r.t.Helper()
	reply := r.run(database, `{"usersInfo": %q, "showAuthenticationRestrictions": true, "showCredentials": true}`, name)
	return r.named(r.documents(reply, "users"), "user", name)
}

func (r raw) role(database, name string) stored {
	r.t.Helper()
	reply := r.run(database, `{"rolesInfo": %q, "showPrivileges": true, "showAuthenticationRestrictions": true}`, name)
	return r.named(r.documents(reply, "roles"), "role", name)
}

func (r raw) collection(database, name string) stored {
	r.t.Helper()
	return r.named(r.batch(database, `{"listCollections": 1}`), "name", name)
}

func (r raw) index(database, collection, name string) stored {
	r.t.Helper()
	return r.named(r.batch(database, `{"listIndexes": %q}`, collection), "name", name)
}

// indexFiles names the storage of a collection's indexes, which a rebuild changes.
func (r raw) indexFiles(database, collection string) string {
	r.t.Helper()
	entry := r.batch(database, `{"aggregate": %q, "pipeline": [{"$listCatalog": {}}], "cursor": {}}`, collection)[0]
	var files map[string]string
	acctest.Must(r.t, entry.Lookup("idxIdent").Unmarshal(&files))
	return fmt.Sprint(files)
}

func (r raw) count(database, collection string) int {
	r.t.Helper()
	return int(r.run(database, `{"count": %q}`, collection).Lookup("n").AsInt64())
}

// login makes a user of admin with roles in Extended JSON, and returns its URL.
func (r raw) login(roles string) string {
	r.t.Helper()
	name := acctest.Name()
	r.run("admin", `{"createUser": %q, "pwd": "login-password", "roles": %s}`, name, roles)
	r.t.Cleanup(func() { r.run("admin", `{"dropUser": %q}`, name) })
	return loginURL(r.t, "admin", name, "login-password")
}

// database returns a new name, and drops all that is under it when the test ends.
func (r raw) database() string {
	name := acctest.Name()
	r.dropAtEnd(name)
	return name
}

func (r raw) dropAtEnd(database string) {
	r.t.Cleanup(func() { r.drop(database) })
}

func (r raw) drop(database string) {
	for _, command := range []string{"dropAllUsersFromDatabase", "dropAllRolesFromDatabase", "dropDatabase"} {
		r.run(database, `{%q: 1}`, command)
	}
}

func (s stored) has(parts ...string) stored {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(s.text, part) {
			s.t.Errorf("the server lacks %s in: %s", part, s.text)
		}
	}
	return s
}

func (s stored) lacks(parts ...string) stored {
	s.t.Helper()
	for _, part := range parts {
		if s.text == "" || strings.Contains(s.text, part) {
			s.t.Errorf("want an object without %s, but the server has: %s", part, s.text)
		}
	}
	return s
}

func (s stored) isGone() {
	s.t.Helper()
	if s.text != "" {
		s.t.Errorf("the server still has: %s", s.text)
	}
}

func loginURL(t testing.TB, database, user, password string) string {
	t.Helper()
	address, err := url.Parse(suite.URL(t))
	acctest.Must(t, err)
	address.User, address.Path = url.UserPassword(user, password), "/"+database
	return address.String()
}

func canLogIn(t *testing.T, database, user, password string) bool {
	t.Helper()
	_, err := rawAt(t, loginURL(t, database, user, password)).try(database, `{"ping": 1}`)
	if err != nil && !strings.Contains(err.Error(), "AuthenticationFailed") {
		t.Fatal(err)
	}
	return err == nil
}

// clientAt returns the provider's own client.
func clientAt(t *testing.T, address string) *mongodb.Client {
	t.Helper()
	c, err := mongodb.New(client.NewSettings(address))
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

// finder gives a function the provider's own client, for the checks that an object exists or is gone.
func finder(
	t *testing.T, find func(context.Context, *mongodb.Client, acctest.Attributes) error,
) func(acctest.Attributes) error {
	return func(attributes acctest.Attributes) error {
		c, err := mongodb.New(client.NewSettings(suite.URL(t)))
		if err != nil {
			return err
		}
		defer c.Close()
		return find(t.Context(), c, attributes)
	}
}

// start begins a parallel test that has a database and a workspace of its own. The
// function that it returns sets the configuration, in which local.db is the database.
func start(t *testing.T) (server raw, database string, configure func(format string, args ...any) *acctest.Workspace) {
	t.Helper()
	t.Parallel()
	server = rawRoot(t)
	database = server.database()
	return server, database, configurer(suite.Workspace(t), database)
}

func configurer(workspace *acctest.Workspace, database string) func(format string, args ...any) *acctest.Workspace {
	return func(format string, args ...any) *acctest.Workspace {
		return workspace.Config(fmt.Sprintf("locals {\n db = %q\n}\n", database) + fmt.Sprintf(format, args...))
	}
}

// forget empties the state, and leaves its objects to be imported.
func forget(t *testing.T, workspace *acctest.Workspace) {
	t.Helper()
	acctest.Must(t, os.Remove(filepath.Join(workspace.Dir, "terraform.tfstate")))
}

// refuses demands, for each configuration in JSON, a validation error that has the text. An empty text demands none.
func refuses(t *testing.T, resourceType, common string, cases map[string]string) {
	t.Helper()
	for config, want := range cases {
		var merged map[string]json.RawMessage
		acctest.Must(t, errors.Join(json.Unmarshal([]byte("{"+common+"}"), &merged),
			json.Unmarshal([]byte("{"+config+"}"), &merged)))
		text, err := json.Marshal(merged)
		acctest.Must(t, err)
		err = suite.Validate(t, resourceType, string(text))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", config, err, want)
		}
	}
}
