package postgresql

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// SecurityLabel is what one label provider notes about one object.
type SecurityLabel struct {
	// Database is empty for an object that all databases share, and Schema for one that is in none.
	Database, ObjectType, Schema string
	// ObjectName is a routine's signature, and for a column its table's name.
	ObjectName, Column string
	Provider, Label    string
}

// LabelKind describes a type of object that can have a security label.
type LabelKind struct {
	// Shared objects belong to no database.
	Shared, InSchema, IsColumn, IsRoutine bool
	// catalog and prefix lead to the object's owner.
	catalog, prefix string
}

var (
	relationLabel = LabelKind{InSchema: true, catalog: "pg_class", prefix: "rel"}
	routineLabel  = LabelKind{InSchema: true, IsRoutine: true, catalog: "pg_proc", prefix: "pro"}
	typeLabel     = LabelKind{InSchema: true, catalog: "pg_type", prefix: "typ"}

	// LabelKinds holds the object types by their keywords, with underscores for spaces.
	LabelKinds = map[string]LabelKind{
		"role":              {Shared: true},
		"database":          {Shared: true},
		"tablespace":        {Shared: true, catalog: "pg_tablespace", prefix: "spc"},
		"schema":            {catalog: "pg_namespace", prefix: "nsp"},
		"language":          {catalog: "pg_language", prefix: "lan"},
		"publication":       {catalog: "pg_publication", prefix: "pub"},
		"subscription":      {catalog: "pg_subscription", prefix: "sub"},
		"event_trigger":     {catalog: "pg_event_trigger", prefix: "evt"},
		"column":            {InSchema: true, IsColumn: true, catalog: "pg_class", prefix: "rel"},
		"table":             relationLabel,
		"view":              relationLabel,
		"materialized_view": relationLabel,
		"foreign_table":     relationLabel,
		"sequence":          relationLabel,
		"function":          routineLabel,
		"procedure":         routineLabel,
		"aggregate":         routineLabel,
		"type":              typeLabel,
		"domain":            typeLabel,
	}
)

// LabelledTypes returns the keys of LabelKinds, sorted.
func LabelledTypes() []string {
	return slices.Sorted(maps.Keys(LabelKinds))
}

var labelledSignature = regexp.MustCompile(`(?s)^(.+)\(([^()]*)\)$`)

// SplitSignature parts "name(type, type)" into the name and the list of types.
func SplitSignature(signature string) (name, types string, err error) {
	parts := labelledSignature.FindStringSubmatch(signature)
	if parts == nil {
		return "", "", errors.New("a routine is named with its argument types, as in mask(text, integer)")
	}
	return parts[1], parts[2], nil
}

// selectSecurityLabels takes $1 for the labels of shared objects, and $2 for those of the current database's.
const selectSecurityLabels = `
	SELECT CASE WHEN kind IN ('role', 'database', 'tablespace') THEN '' ELSE current_database() END, kind,
		coalesce(typschema, CASE WHEN cardinality(object_names) > 1 THEN object_names[1] END, ''),
		coalesce(typname::text, object_names[2], object_names[1]) || CASE WHEN classoid = 'pg_proc'::regclass
			THEN '(' || (SELECT oidvectortypes(proargtypes) FROM pg_proc WHERE oid = objoid) || ')' ELSE '' END,
		coalesce(object_names[3], ''), provider, label
	FROM (SELECT classoid, objoid, objsubid, provider, label FROM pg_seclabel WHERE $2
			UNION ALL SELECT classoid, objoid, 0, provider, label FROM pg_shseclabel
			WHERE CASE WHEN classoid = 'pg_subscription'::regclass
				THEN $2 AND objoid IN (SELECT s.oid FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid
					WHERE datname = current_database()) ELSE $1 END) l
		CROSS JOIN pg_identify_object_as_address(classoid, objoid, objsubid) a
		LEFT JOIN (SELECT t.oid, nspname::text AS typschema, typname, typtype FROM pg_type t
			JOIN pg_namespace n ON n.oid = typnamespace) t
			ON classoid = 'pg_type'::regclass AND t.oid = objoid
		CROSS JOIN LATERAL (SELECT CASE WHEN objsubid > 0 THEN 'column'
			WHEN typtype = 'd' THEN 'domain' ELSE replace(a.type, ' ', '_') END) AS k (kind)
	WHERE classoid <> 'pg_largeobject'::regclass`

// FindSecurityLabel returns the label that has the same key as sought.
func (c *Client) FindSecurityLabel(ctx context.Context, sought SecurityLabel) (SecurityLabel, error) {
	shared := LabelKinds[sought.ObjectType].Shared
	name, _ := sought.nameAndTypes()
	candidates := list(ctx, c, sought.Database, pgx.RowToStructByPos[SecurityLabel],
		selectSecurityLabels+" AND provider = $3 AND (typname = $4::text OR $4::text = ANY (object_names))",
		shared, !shared, sought.Provider, name)
	return client.First(client.Filter(candidates, func(label SecurityLabel) bool { return label.Key() == sought.Key() }),
		describe("security label on", sought.ObjectName))
}

// ListSharedSecurityLabels streams the labels of roles, databases and tablespaces.
func (c *Client) ListSharedSecurityLabels(ctx context.Context) client.Listing[SecurityLabel] {
	return list(ctx, c, "", pgx.RowToStructByPos[SecurityLabel], selectSecurityLabels+" ORDER BY 2, 4, 6", true, false)
}

// ListSecurityLabels streams the labels in a database, or in all if its name is empty, without those of
// extensions' objects.
func (c *Client) ListSecurityLabels(ctx context.Context, database string) client.Listing[SecurityLabel] {
	return inDatabases(ctx, c, database, func(database string) client.Listing[SecurityLabel] {
		return client.Concat(omit[SecurityLabel](ctx, c, database, unmanagedLabels),
			list(ctx, c, database, pgx.RowToStructByPos[SecurityLabel], selectSecurityLabels+`
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = classoid AND objid = objoid AND deptype = 'e')
				ORDER BY 2, 3, 4, 5, 6`, false, true))
	})
}

// SetSecurityLabel labels an object.
func (c *Client) SetSecurityLabel(ctx context.Context, label SecurityLabel) error {
	return c.label(ctx, label, quoteLiteral(label.Label))
}

// RemoveSecurityLabel takes one provider's label off an object.
func (c *Client) RemoveSecurityLabel(ctx context.Context, label SecurityLabel) error {
	return c.label(ctx, label, "NULL")
}

func (c *Client) label(ctx context.Context, label SecurityLabel, value string) error {
	kind, known := LabelKinds[label.ObjectType]
	if !known {
		return client.Errorf(nil, "%q is no type of object that can have a security label", label.ObjectType)
	}
	name, types := label.nameAndTypes()
	labelling := change{database: label.Database, userNames: true, statements: []string{
		"SECURITY LABEL FOR " + quoteIdentifier(label.Provider) +
			" ON " + strings.ToUpper(strings.ReplaceAll(label.ObjectType, "_", " ")) + " " +
			quoteIdentifier(present(label.Schema, name, label.Column)...) + when(kind.IsRoutine, "("+types+")") + " IS " + value,
	}}
	if label.ObjectType == "database" {
		labelling.borrow = []roleSet{databaseOwner(name)}
	} else if kind.catalog != "" {
		labelling.borrow = []roleSet{schemaOwner(label.Schema), objectOwner(kind.catalog, kind.prefix, label.Schema, name)}
	}
	err := c.apply(ctx, labelling)
	if hasCode(err, codeInvalidParameterValue) && client.Remedy(err) == "" {
		return withRemedy(err, "The label provider is a library that the server must have loaded, "+
			"usually through shared_preload_libraries. It decides which labels are valid.")
	}
	return err
}

// Key is the same for labels of one provider on one object of a database, however a routine's types are written.
func (l SecurityLabel) Key() [6]string {
	name, types := l.nameAndTypes()
	return [6]string{l.ObjectType, l.Schema, name, TypeKey(types), l.Column, l.Provider}
}

func (l SecurityLabel) nameAndTypes() (name, types string) {
	if name, types, err := SplitSignature(l.ObjectName); err == nil && LabelKinds[l.ObjectType].IsRoutine {
		return name, types
	}
	return l.ObjectName, ""
}
