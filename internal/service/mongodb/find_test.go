package mongodb_test

import (
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mongodb"
	"github.com/datatier/terraform-provider-datatier/internal/sandbox/relay"
)

func newClient(t *testing.T, address string) *mongodb.Client {
	t.Helper()
	c, err := mongodb.New(client.NewSettings(address))
	acctest.Must(t, err)
	t.Cleanup(c.Close)
	acctest.Eventually(t, "the server", func() error { return c.Ping(t.Context()) })
	return c
}

func collect[T any](t *testing.T, listing client.Listing[T]) []T {
	t.Helper()
	objects, err := client.Collect(listing)
	acctest.Must(t, err)
	return objects
}

// A refresh may take an object from any of these, so a difference would be false drift.
func TestAccMongoDB_listersAgreeWithFinders(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	for _, step := range builtByHand {
		if strings.Contains(step[1], `{"create": `) || strings.Contains(step[1], `{"createIndexes": `) {
			server.run(db, "%s", step[1])
		}
	}
	server.run(db, `{"create": "cased", "clusteredIndex": {"key": {"_id": 1}, "unique": true}, "collation": {"locale": "en"}}`)
	server.run(db, `{"createIndexes": "cased", "indexes": [{"name": "old style",
		"key": {"a": -2.5, "b": {"$numberLong": "1"}}, "sparse": 1, "background": true}]}`)
	ctx, root := t.Context(), newClient(t, suite.URL(t))
	owner := newClient(t, server.login(fmt.Sprintf(`[{"role": "read", "db": %q}]`, db)))

	const indexes = 8
	for how, listed := range map[string][]mongodb.Index{
		"the catalog":     collect(t, root.ListCatalogIndexes(ctx, mongodb.Namespace{Database: db})),
		"each collection": collect(t, owner.ListIndexes(ctx, mongodb.Namespace{})),
	} {
		if len(listed) != indexes {
			t.Errorf("%s lists %d indexes, want %d", how, len(listed), indexes)
		}
		for _, index := range listed {
			if found, err := root.FindIndex(ctx, index.IndexName); err != nil || !reflect.DeepEqual(found, index) {
				t.Errorf("%s lists %+v, but the finder gives %+v, %v", how, index, found, err)
			}
		}
	}

	const collections = 5
	listed := collect(t, client.Filter(root.ListCatalogCollections(ctx),
		func(collection mongodb.Collection) bool { return collection.Database == db }))
	if len(listed) != collections {
		t.Errorf("the catalog lists %d collections, want %d", len(listed), collections)
	}
	for _, collection := range listed {
		if found, err := root.FindCollection(ctx, collection.Namespace); err != nil || !reflect.DeepEqual(found, collection) {
			t.Errorf("the catalog lists %+v, but the finder gives %+v, %v", collection, found, err)
		}
	}
}

func TestAccMongoDB_concurrentLookupsShareRequests(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db, denied := server.database(), server.database()
	for _, name := range []string{"0", "2"} {
		server.run(db, `{"createRole": %q, "roles": [], "privileges": []}`, name)
		server.run(db, `{"createUser": %q, "pwd": "s3cret", "mechanisms": ["SCRAM-SHA-1"], "roles": []}`, name)
		server.run(db, `{"create": %q}`, name)
	}
	address, err := url.Parse(server.login(fmt.Sprintf(`[{"role": "dbOwner", "db": %q}]`, db)))
	acctest.Must(t, err)
	link, err := relay.Start(acctest.Sandbox(t), address.Host)
	acctest.Must(t, err)
	address.Host, address.RawQuery = link.Address, "directConnection=true"
	// With one connection for commands, no handshake is counted.
	settings := client.NewSettings(address.String())
	settings.MaxConnections = 1
	c, err := mongodb.New(settings)
	acctest.Must(t, err)
	defer c.Close()
	acctest.Must(t, c.Ping(t.Context()))
	link.Delay(20 * time.Millisecond)

	for kind, find := range map[string]func(database, name string) (string, error){
		"user": func(database, name string) (string, error) {
			user, err := c.FindUser(t.Context(), mongodb.UserName{Database: database, Name: name})
			return user.Name, err
		},
		"role": func(database, name string) (string, error) {
			role, err := c.FindRole(t.Context(), mongodb.RoleName{Database: database, Name: name})
			return role.Name, err
		},
		"collection": func(database, name string) (string, error) {
			collection, err := c.FindCollection(t.Context(), mongodb.Namespace{Database: database, Name: name})
			return collection.Name, err
		},
	} {
		const lookups = 40
		link.Reset()
		var group sync.WaitGroup
		group.Go(func() {
			if _, err := find(denied, "0"); !errors.Is(err, client.ErrPermission) {
				t.Errorf("a %s of a database that is denied: got %v", kind, err)
			}
		})
		for i := range lookups {
			group.Go(func() {
				name, exists := strconv.Itoa(i%4), i%2 == 0
				if got, err := find(db, name); exists && got != name || !exists && !errors.Is(err, client.ErrNotFound) {
					t.Errorf("the %s %s: got %q, %v", kind, name, got, err)
				}
			})
		}
		group.Wait()
		if trips := link.Counts().RoundTrips; trips > lookups/4 {
			t.Errorf("%d lookups of a %s took %d round trips", lookups, kind, trips)
		}
	}
}

// It is not parallel, as other tests' listings would read the crowd too.
func TestAccMongoDB_listingsCrossBatches(t *testing.T) {
	server := rawRoot(t)
	db := server.database()
	const each = 1050
	server.addAccounts(db, each)
	c := newClient(t, suite.URL(t))
	users := collect(t, client.Filter(c.ListUsers(t.Context(), ""),
		func(user mongodb.User) bool { return user.Database == db }))
	roles := collect(t, client.Filter(c.ListRoles(t.Context(), ""),
		func(role mongodb.Role) bool { return role.Database == db }))
	if len(users) != each+1 || len(roles) != each {
		t.Errorf("listed %d users and %d roles, want %d and %d", len(users), len(roles), each+1, each)
	}
}

// The client must know which options the server fills in for each locale. Tibetan is
// left out, as its defaults differ between versions of the ICU library.
func TestAccMongoDB_collationDefaultsAreTheServers(t *testing.T) {
	t.Parallel()
	server := rawRoot(t)
	db := server.database()
	server.run(db, `{"create": "orders"}`)
	for locale := range strings.FieldsSeq(`
		af am ar ar@collation=compat as az az@collation=search be bg bn bn@collation=traditional bs bs_Cyrl ca chr cs cy
		da da@collation=search de de_AT de@collation=phonebook de@collation=search dsb dz ee el en en_US en_US_POSIX eo
		es es@collation=traditional et fa fa_AF fi fil fo fr fr_CA ga gl gu ha haw he he@collation=search hi hr hsb hu
		hy id ig is it ja ja@collation=unihan ka kk kl km kn ko ko@collation=searchjl kok ky lb lkt ln lo lt lv mk ml mn
		mr ms mt my nb ne nl nn om or pa pl ps pt ro ru se si si@collation=dictionary sk sl smn sq sr sr_Latn sv sw ta
		te th to tr ug uk ur vi vi@collation=traditional wae yi yo zh zh_Hant zh@collation=zhuyin zu`) {
		written := fmt.Sprintf(`{"locale": %q}`, locale)
		// A query's collation is filled in as an index's is, and a view's as a collection's.
		plan := server.run(db, `{"explain": {"find": "orders", "collation": %s}, "verbosity": "queryPlanner"}`, written)
		if filled := plan.Lookup("queryPlanner", "collation").String(); !mongodb.IndexCollation.Same(written, filled) {
			t.Errorf("for an index, %s is not taken for %s", written, filled)
		}
		server.run(db, `{"create": %q, "viewOn": "orders", "collation": %s, "writeConcern": {"w": 1}}`, locale, written)
	}
	for _, view := range server.batch(db, `{"listCollections": 1, "filter": {"type": "view"}}`) {
		written := fmt.Sprintf(`{"locale": %s}`, view.Lookup("name"))
		if filled := view.Lookup("options", "collation").String(); !mongodb.Collation.Same(written, filled) {
			t.Errorf("for a view, %s is not taken for %s", written, filled)
		}
	}
}
