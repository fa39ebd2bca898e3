package mongodb_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/acctest/conformance"
)

const (
	caseless = `jsonencode({ locale = "en", strength = 2 })`
	onlyDone = `jsonencode({ state = "done" })`

	harmless, discards, guarded = conformance.Harmless, conformance.Discards, conformance.Guarded
)

var unrelatedToData = []conformance.Unrelated{
	{
		Type: "datatier_mongodb_index", Reason: "they decide which queries it serves, and not which documents expire",
		Attributes: []string{"sparse", "wildcard_projection", "weights", "default_language", "language_override", "bits",
			"min", "max"},
	},
	{Type: "datatier_mongodb_index", Reason: "it refuses new duplicates, and deletes none",
		Attributes: []string{"prepare_unique"}},
	{
		Type: "datatier_mongodb_view", Reason: "a view stores no documents",
		Attributes: []string{"database", "name", "view_on", "pipeline", "collation"},
	},
	{
		Type: "datatier_mongodb_user", Reason: "a user owns no documents",
		Attributes: []string{"database", "name", "password", "mechanisms", "custom_data", "roles",
			"authentication_restriction"},
	},
	{
		Type: "datatier_mongodb_role", Reason: "a role owns no documents",
		Attributes: []string{"database", "name", "roles", "privilege", "authentication_restriction"},
	},
}

func indexDataCase() conformance.DataCase {
	const (
		daily     = `expire_after = "24h"` + "\n"
		dailyDone = daily + `partial_filter_expression = ` + onlyDone + "\n"
		all, done = "20 documents", "5 documents"
	)
	keys := func(field, keyType string) string { return fmt.Sprintf(`[{ field = %q, type = %q }]`, field, keyType) }
	create := func(age, with string, outcome conformance.Outcome, says string) conformance.Edit {
		return conformance.Edit{Action: conformance.Create, Attribute: "expire_after", To: age, With: with,
			Outcome: outcome, Says: says}
	}
	return conformance.DataCase{
		Type:      "datatier_mongodb_index",
		Arguments: "database = local.db\ncollection = \"<name>\"\nname = \"test\"\nkeys = " + keys("at", "asc"),
		Edits: []conformance.Edit{
			create(`"24h"`, "", discards, all),
			create(`"240h"`, "", harmless, ""),
			create(`"24h"`, "keys = "+keys("history.at", "desc"), discards, done),
			create(`"0s"`, "keys = "+keys("state", "asc"), harmless, ""),
			create(`"24h"`, dailyDone, harmless, ""),
			create(`"24h"`, dailyDone+`name = "in_caseless"`, discards, done),
			create(`"24h"`, dailyDone+`name = "in_caseless"`+"\n"+`collation = jsonencode({ locale = "simple" })`, harmless, ""),
			create(`"24h"`, `name = "in_series"`+"\n"+`partial_filter_expression = jsonencode({ state = "Done" })`, discards,
				done),

			{Attribute: "expire_after", To: `"24h"`, With: "hidden = true", Outcome: discards, Says: all},
			{Attribute: "expire_after", From: `"240h"`, To: `"24h"`, Outcome: discards, Says: all},
			{Attribute: "expire_after", From: `"240h"`, To: `"120h"`, Outcome: harmless},
			{Attribute: "expire_after", From: `"240h"`, Outcome: harmless},
			{Attribute: "partial_filter_expression", From: onlyDone, With: daily, Outcome: discards, Says: all},
			{Attribute: "partial_filter_expression", From: onlyDone, To: `jsonencode({ state = "lost" })`, With: daily,
				Outcome: harmless},
			{Attribute: "collation", To: caseless, With: dailyDone, Outcome: discards, Says: done},
			{Attribute: "keys.field", From: keys("seen", "asc"), To: keys("at", "asc"), With: daily, Outcome: discards,
				Says: all},
			{Attribute: "keys.type", From: keys("at", "asc"), To: keys("at", "desc"), With: dailyDone, Outcome: harmless},
			{Attribute: "collection", From: `"empty_<name>"`, To: `"<name>"`, With: daily, Outcome: discards,
				Blames: "expire_after"},
			{Attribute: "database", From: "local.other", To: "local.db", With: daily, Outcome: discards, Blames: "expire_after"},
			{Attribute: "name", From: `"old"`, To: `"new"`, With: dailyDone, Outcome: harmless},
			{Attribute: "unique", To: "true", With: "keys = " + keys("number", "asc"), Outcome: harmless},
			{Attribute: "hidden", To: "true", With: dailyDone, Outcome: harmless},
			{Action: conformance.Replace, With: dailyDone, Outcome: harmless},
		},
		Start: func(t *testing.T) conformance.DataServer {
			server, db := startData(t)
			server.Prepare = func(i conformance.Instance) {
				switch {
				case strings.Contains(i.With, "in_caseless"):
					db.run(db.name, `{"create": %q, "collation": {"locale": "en", "strength": 2}}`, i.Name)
				case strings.Contains(i.With, "in_series"):
					db.run(db.name, `{"create": %q, "timeseries": {"timeField": "at", "metaField": "state"}}`, i.Name)
				}
			}
			return server
		},
	}
}

func collectionDataCase() conformance.DataCase {
	const (
		capped    = "capped {\n max_bytes = 100000\n}"
		clustered = "clustered = true"
		series    = "time_series {\n time_field = \"at\"\n}"
	)
	return conformance.DataCase{
		Type:      "datatier_mongodb_collection",
		Arguments: "database = local.db\nname = \"<name>\"",
		Guarded:   true,
		Edits: []conformance.Edit{
			{Attribute: "database", From: "local.db", To: "local.other", Outcome: guarded, Says: "20 documents"},
			{Attribute: "name", From: `"<name>"`, To: `"<name>_2"`, Outcome: guarded},
			{Attribute: "collation", To: caseless, Outcome: guarded},
			{Attribute: "clustered", To: "true", Outcome: guarded},
			{Attribute: "validator", To: onlyDone, Outcome: harmless},
			{Attribute: "validation_level", To: `"moderate"`, Outcome: harmless},
			{Attribute: "validation_action", To: `"warn"`, Outcome: harmless},
			{Attribute: "change_stream_pre_and_post_images", From: "true", Outcome: harmless},

			{Attribute: "capped", To: "max_bytes = 100000", Outcome: guarded},
			{Attribute: "capped.max_bytes", From: "100000", To: "50000", Outcome: harmless},
			{Attribute: "capped.max_bytes", From: "100000", To: "500", Outcome: discards, Says: "20 documents"},
			{Attribute: "capped.max_documents", To: "21", With: capped, Outcome: harmless},
			{Attribute: "capped.max_documents", From: "50", To: "5", With: capped, Outcome: discards, Says: "15 of its 20"},

			{Attribute: "expire_after", To: `"240h"`, With: clustered, Outcome: harmless},
			{Attribute: "expire_after", To: `"24h"`, With: clustered, Outcome: discards, Says: "15 documents"},
			{Attribute: "expire_after", From: `"240h"`, To: `"120h"`, With: series, Outcome: harmless},
			{Attribute: "expire_after", From: `"240h"`, To: `"24h"`, With: series, Outcome: discards, Says: "20 documents"},

			{Attribute: "time_series.time_field", From: `"at"`, To: `"seen"`, Outcome: guarded, Says: "of measurements"},
			{Attribute: "time_series.meta_field", To: `"state"`, With: series, Outcome: guarded},
			{Attribute: "time_series.granularity", From: `"seconds"`, To: `"hours"`, With: series, Outcome: harmless},
			{Attribute: "time_series.bucket_span", From: `"2h"`, To: `"1h"`, With: series, Outcome: guarded},
		},
		Start: func(t *testing.T) conformance.DataServer {
			server, db := startData(t)
			server.Restart = func() {
				// A cap deletes at the next insert.
				for _, name := range values(db.batch(db.name, `{"listCollections": 1, "filter": {"options.capped": true}}`), "name") {
					db.run(db.name, `{"insert": %q, "documents": [{}]}`, name)
				}
				db.awaitExpiry()
			}
			return server
		},
	}
}

type rawDatabase struct {
	raw
	name string
}

// startData gives each instance a collection of its name in local.db.
func startData(t *testing.T) (conformance.DataServer, rawDatabase) {
	server := rawRoot(t)
	db := rawDatabase{server, server.database()}
	return conformance.DataServer{
		Config: fmt.Sprintf("locals {\n db = %q\n other = %q\n}", db.name, server.database()),
		Fill:   func(i conformance.Instance) { server.addOldDocuments(db.name, i.Name) },
		Describe: func(i conformance.Instance) string {
			reply := server.run(db.name, `{"count": %q, "query": {"number": {"$exists": true}}}`, i.Name)
			return strings.TrimPrefix(fmt.Sprint(reply.Lookup("n").AsInt64()), "0")
		},
		Restart: server.awaitExpiry,
	}, db
}

// addOldDocuments adds 20 whose "at" is three days ago, as is the _id of all but five. Those five have
// the state "Done", and a history in which one date is that old. "seen" is now.
func (r raw) addOldDocuments(database, collection string) {
	r.t.Helper()
	now := time.Now()
	var documents []bson.M
	for number := range 20 {
		at := now.Add(-72*time.Hour - time.Duration(number)*time.Second)
		document := bson.M{"_id": at, "number": number, "at": at, "seen": now, "state": "open"}
		if number < 5 {
			document["_id"], document["state"] = bson.NewObjectIDFromTimestamp(at), "Done"
			document["history"] = bson.A{bson.M{"at": now}, bson.M{"at": bson.A{"never", at}}}
		}
		documents = append(documents, document)
	}
	_, err := r.Database(database).Collection(collection).InsertMany(r.t.Context(), documents)
	acctest.Must(r.t, err)
}

// awaitExpiry returns when the server has looked for expired documents from start to end.
func (r raw) awaitExpiry() {
	r.t.Helper()
	passes := func() int64 {
		return r.run("admin", `{"serverStatus": 1}`).Lookup("metrics", "ttl", "passes").AsInt64()
	}
	first := passes()
	acctest.Eventually(r.t, "a pass of the TTL monitor", func() error {
		if passes() < first+2 {
			return errors.New("none has ended")
		}
		return nil
	})
}
