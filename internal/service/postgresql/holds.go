package postgresql

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// These name objects as the run's record knows them, for Holds and LivesOn.

// parents returns the paths that have no empty part, which is one that is unset or unknown.
func parents(paths ...hold.Path) []hold.Path {
	return slices.DeleteFunc(paths, func(path hold.Path) bool { return slices.Contains(path, "") })
}

// inSchema returns the parents of an object in a database, and in a schema if that is set.
func inSchema(database, schema types.String) []hold.Path {
	return parents(hold.Path{typeDatabase, database.ValueString()}, hold.Path{
		typeSchema, database.ValueString(), schema.ValueString(),
	})
}

func inDatabase(database types.String) []hold.Path {
	return inSchema(database, types.StringNull())
}

func onRoles(roles ...string) []hold.Path {
	var paths []hold.Path
	for _, role := range roles {
		paths = append(paths, hold.Path{typeRole, role})
	}
	return parents(paths...)
}

// functionPath takes what postgresql.SignatureKey gives. An empty signature stands for all that have the name.
func functionPath(database, schema, name, signature string) hold.Path {
	return hold.Path{typeFunction, database, schema, name, cmp.Or(signature, hold.Any)}
}

// objectsOf returns those that a target names, or hold.Any for all in the schema.
func objectsOf(target postgresql.GrantTarget) []string {
	if named := target.Named(); len(named) > 0 {
		return named
	}
	return []string{hold.Any}
}

func grantPaths(grant postgresql.Grant) hold.Set {
	var held hold.Set
	columns, privileges := grant.Columns, grant.ExpandedPrivileges()
	if len(columns) == 0 {
		columns = []string{""}
	}
	for _, object := range objectsOf(grant.GrantTarget) {
		for _, column := range columns {
			right := postgresql.Right{ObjectType: grant.ObjectType, Object: object, Column: column}
			if grant.Exclusive {
				held.Scopes = append(held.Scopes, rightPath(grant.GrantTarget, right))
				held.Scopes = append(held.Scopes, columnScopes(grant, object)...)
			}
			for _, right.Privilege = range privileges {
				for _, right.Option = range slices.Compact([]bool{false, grant.WithGrantOption}) {
					held.Shared = append(held.Shared, rightPath(grant.GrantTarget, right))
				}
			}
		}
	}
	return held
}

// columnScopes are the rights on a table's columns that an exclusive grant on it revokes.
func columnScopes(grant postgresql.Grant, table string) (scopes []hold.Path) {
	if grant.ObjectType != postgresql.ObjectTable {
		return nil
	}
	listed := grant.ExpandedPrivileges()
	for _, privilege := range postgresql.ObjectColumn.Privileges() {
		// Of a privilege that it lists, only the grant option can be too much.
		option := slices.Contains(listed, privilege)
		if !option || !grant.WithGrantOption {
			scopes = append(scopes, rightPath(grant.GrantTarget, postgresql.Right{
				ObjectType: postgresql.ObjectColumn, Object: table, Column: hold.Any, Privilege: privilege, Option: option,
			}))
		}
	}
	return scopes
}

// defaultPrivilegesPath has one kind for all routines, as the server has.
func defaultPrivilegesPath(key postgresql.DefaultPrivilegesKey) hold.Path {
	if key.ObjectType == postgresql.ObjectRoutine {
		key.ObjectType = postgresql.ObjectFunction
	}
	return hold.Path{typeDefaultPrivileges, key.Database, key.Owner, key.Role, string(key.ObjectType), key.Schema}
}

// functionCall matches what may be one in SQL. A wrong guess at most has an object read once more, or made later.
var functionCall = regexp.MustCompile(`(?:"([^"]+)"|([\pL_][\pL\pN_$]*))\(`)

func calledFunctions(database, sql string) (paths []hold.Path) {
	for _, call := range functionCall.FindAllStringSubmatch(sql, -1) {
		paths = append(paths, functionPath(database, hold.Any, cmp.Or(call[1], strings.ToLower(call[2])), ""))
	}
	return paths
}

// ownerWithRights returns a role, and its grants on the kind of object that it needs a privilege on to own something.
func ownerWithRights(owner, database types.String, schema string, on postgresql.ObjectType) []hold.Path {
	target := postgresql.GrantTarget{Database: database.ValueString(), Role: owner.ValueString(), Schema: schema}
	return append(onRoles(target.Role), rightPath(target, postgresql.Right{ObjectType: on, Object: hold.Any}))
}

// rightPath names a right of the target's role, or all on the object if it has no privilege.
// The object may be hold.Any.
func rightPath(target postgresql.GrantTarget, right postgresql.Right) hold.Path {
	family, kind, object, signature := right.ObjectType, string(right.ObjectType), right.Object, ""
	switch right.ObjectType {
	case postgresql.ObjectRoutine:
		kind = hold.Any
		fallthrough
	case postgresql.ObjectFunction, postgresql.ObjectProcedure:
		family = postgresql.ObjectRoutine
		object, signature = postgresql.RoutineKey(object)
	case postgresql.ObjectParameter:
		object = strings.ToLower(object)
	}
	if family.ServerWide() {
		target.Database = ""
	}
	if postgresql.IsSystemSchema(target.Schema) {
		family = "system " + family // No access policy owns it.
	}
	path := hold.Path{
		typeGrant, target.Role, target.Database, target.Schema, string(family), kind, object,
		cmp.Or(signature, hold.Any), right.Column,
	}
	if right.Privilege == "" {
		return path
	}
	// The grant option is held apart, as it can go while the privilege stays.
	return append(path, right.Privilege, strconv.FormatBool(right.Option))
}
