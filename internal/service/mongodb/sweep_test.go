package mongodb_test

import (
	"slices"
	"strings"
	"testing"
)

func TestAccMongoDB_sweep(t *testing.T) {
	server := rawRoot(t)
	leaked := server.database()
	spared := "spared" + strings.TrimPrefix(leaked, "tf-acc")
	server.dropAtEnd(spared)
	for _, object := range [][2]string{{leaked, "any"}, {spared, "tf_acc_leak"}, {spared, "other"}} {
		database, name := object[0], object[1]
		server.run(database, `{"insert": %q, "documents": [{}]}`, name)
		server.run(database, `{"create": "%s_view", "viewOn": "other", "pipeline": []}`, name)
		server.run(database, `{"createRole": %q, "roles": [], "privileges": []}`, name)
		server.run(database, `{"createUser": %[1]q, "pwd": "secret", "roles": [%[1]q]}`, name)
	}
	server.run(spared, `{"createIndexes": "other",
		"indexes": [{"name": "tf-acc-leak", "key": {"a": 1}}, {"name": "other", "key": {"b": 1}}]}`)

	suite.Sweep(t)

	left := func(database string) string {
		all := slices.Concat(server.userNames(database), server.roleNames(database), server.collectionNames(database, ""))
		slices.Sort(all)
		return strings.Join(all, " ")
	}
	if got, want := left(leaked)+"; "+left(spared), "system.views; other other other other_view system.views"; got != want {
		t.Errorf("the sweep left %q, want %q", got, want)
	}
	if indexes := server.indexNames(spared, "other"); !slices.Equal(indexes, []string{"_id_", "other"}) || server.count(spared, "other") != 1 {
		t.Errorf("the collection that was to stay has the indexes %q, or has lost its document", indexes)
	}
}
