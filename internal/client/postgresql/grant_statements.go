package postgresql

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// objectsPerChange keeps a transaction within the server's table of locks.
const objectsPerChange = 1000

func (c *Client) carryOut(ctx context.Context, plan grantPlan) error {
	if err := c.awaitColumnsReturned(ctx, plan); err != nil {
		return err
	}
	var objects []*securable
	edits := map[*securable][]edit{}
	for _, edit := range plan.edits {
		if edits[edit.object] == nil {
			objects = append(objects, edit.object)
		}
		edits[edit.object] = append(edits[edit.object], edit)
	}
	for chunk := range slices.Chunk(objects, objectsPerChange) {
		changeFor := func(roles []string) change { return c.grantChange(plan.GrantTarget, roles, chunk, edits) }
		actable := !slices.ContainsFunc(chunk, func(object *securable) bool { return !object.Actable })
		// Changes are alike if they differ only in their role.
		alike := c.grantWrites.Get(sha256.Sum256(fmt.Appendf(nil, "%#v %t", changeFor(nil), actable)))
		err := c.whilePassedOn(ctx, func() error {
			return alike.write(ctx, plan.Role, func(roles []string) error { return c.applyGrants(ctx, changeFor(roles), actable) })
		})
		if hasCode(err, codeUndefinedTable, codeUndefinedFunction, codeUndefinedObject) {
			// The other objects are still there, and their privileges unchanged.
			return client.Errorf(client.ErrBusy, "an object was dropped meanwhile: %v", err)
		}
		if hasCode(err, codeDependentObjects) {
			return c.explainPassedOn(ctx, plan, err)
		}
		if err != nil {
			return needs(err, grantRemedy)
		}
	}
	// The users of a database that is closed to Public may be about to get grants of their own. A new one has no users yet.
	if (plan.Role != Public || c.IsNewDatabase(plan.Database)) && slices.ContainsFunc(plan.edits, func(e edit) bool {
		return e.kind == revokePrivilege && e.privilege == privilegeConnect
	}) {
		return c.endSessionsOfFormerGrantees(ctx, plan.Database, plan.Role)
	}
	return nil
}

// applyGrants takes a warning for a refusal. actable says that the client can act for every owner, so none is expected.
func (c *Client) applyGrants(ctx context.Context, change change, actable bool) error {
	if !actable {
		// Looking before the commit holds the lock a round trip longer.
		return c.transact(ctx, change, func(_ context.Context, conn *conn) error { return refusal(conn.warnings) })
	}
	warnings, err := c.applyNoting(ctx, change)
	return cmp.Or(err, refusal(warnings))
}

const grantRemedy = "The provider's role must be able to act for the object's owner (as a member of that role, " +
	"or with the right to grant it), or hold the privilege with its grant option."

// refusal turns the warning that a privilege was not granted or revoked into an error.
func refusal(warnings []*pgconn.Notice) error {
	var messages []string
	for _, warning := range warnings {
		if warning.Code == codePrivilegeNotGranted || warning.Code == codePrivilegeNotRevoked {
			messages = append(messages, warning.Message)
		}
	}
	if len(messages) == 0 {
		return nil
	}
	return client.Errorf(client.ErrPermission, "%s", abridge(sortedSet(messages))).WithRemedy(grantRemedy)
}

// grantChange makes the edits for each of the grantees. It has one statement for all the objects that need the same.
func (c *Client) grantChange(
	target GrantTarget, grantees []string, objects []*securable, edits map[*securable][]edit,
) change {
	type group struct {
		action
		privileges string
	}
	references, roles := map[group][]string{}, map[string]bool{}
	for _, object := range objects {
		privileges := map[action][]string{}
		for _, edit := range edits[object] {
			if edit.column != "" {
				edit.privilege += " (" + quoteIdentifier(edit.column) + ")"
			}
			privileges[edit.action] = append(privileges[edit.action], edit.privilege)
			roles[cmp.Or(edit.grantor, object.Owner)] = true
		}
		for action, list := range privileges {
			key := group{action, strings.Join(sortedSet(list), ", ")}
			references[key] = append(references[key], object.reference(target.ObjectType))
		}
	}

	result := change{
		database: target.session(), locks: []string{target.lock()}, borrow: []roleSet{schemaOwner(target.Schema)},
	}
	for _, role := range slices.Sorted(maps.Keys(roles)) {
		result.borrow = append(result.borrow, roleNamed(role))
	}
	for _, key := range slices.SortedFunc(maps.Keys(references), func(a, b group) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.grantor, b.grantor), cmp.Compare(a.privileges, b.privileges))
	}) {
		statement := key.kind.statement(key.privileges,
			target.ObjectType.keyword()+" "+strings.Join(references[key], ", "), grantees...)
		if key.assumable {
			result.statements = append(result.statements, c.setRole(key.grantor), statement, c.setRole(""))
		} else {
			result.statements = append(result.statements, statement)
		}
	}
	if target.ObjectType == ObjectDatabase {
		result.statements = append(result.statements, c.keepConnect(target.Database)...)
	}
	return result
}

func (k editKind) statement(privileges, objects string, grantees ...string) string {
	format := [...]string{
		revokePrivilege: "REVOKE %s ON %s FROM %s",
		revokeOption:    "REVOKE GRANT OPTION FOR %s ON %s FROM %s",
		grantPrivilege:  "GRANT %s ON %s TO %s",
		grantWithOption: "GRANT %s ON %s TO %s WITH GRANT OPTION",
	}[k]
	return fmt.Sprintf(format, privileges, objects, joinMapped(grantees, quoteGrantee))
}

func (t GrantTarget) lock() string {
	switch {
	case t.ObjectType == ObjectDatabase:
		return describe("database", t.Database)
	case t.Schema != "":
		return describe("schema", t.Schema)
	}
	return string(t.ObjectType)
}
