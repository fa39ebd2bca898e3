package mongodb

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// Compact gives a collection's unused space back to the file system of the
// member that takes writes, and returns how many bytes that was.
func (c *Client) Compact(ctx context.Context, name Namespace) (int64, error) {
	var reply struct {
		BytesFreed int64 `bson:"bytesFreed"`
	}
	// A primary refuses without force.
	err := c.runLong(ctx, name.Database, command("compact", name.Name, field("force", true)), &reply, kill)
	if refusal, ok := withCode(err, codeCommandNotSupported); ok {
		return 0, refusal.WithRemedy("A mongos compacts nothing. Give the provider a server for each shard, " +
			"with a user of that shard, and compact there.")
	}
	return reply.BytesFreed, err
}

// Validation is what the server found in a collection and its indexes.
type Validation struct {
	// Valid is about the stored structures. Documents that break the validator leave it true.
	Valid            bool
	Documents        int64 `bson:"nrecords"`
	NonCompliant     int64 `bson:"nNonCompliantDocuments"`
	Errors, Warnings []string
}

// Validate checks a collection, which is locked meanwhile. A full check includes the storage engine's own.
func (c *Client) Validate(ctx context.Context, name Namespace, full bool) (Validation, error) {
	var reply struct {
		Validation `bson:",inline"`
		// A mongos passes on each shard's answer, and beside that the counts of at most one.
		Shards map[string]Validation `bson:"raw"`
	}
	err := c.runLong(ctx, name.Database, command("validate", name.Name, field("full", full)), &reply, kill)
	if len(reply.Shards) == 0 {
		return reply.Validation, err
	}
	total := Validation{Valid: reply.Valid, Errors: reply.Errors}
	for _, shard := range reply.Shards {
		total.Documents, total.NonCompliant = total.Documents+shard.Documents, total.NonCompliant+shard.NonCompliant
		total.Errors, total.Warnings = sorted(total.Errors, shard.Errors), sorted(total.Warnings, shard.Warnings)
	}
	return total, err
}

// Reply is the outcome of a user's command.
type Reply struct {
	// Command is the name that it ran under.
	Command string
	// Counts holds the numbers at the top of the answer, such as n and nModified, as Extended JSON.
	// The rest is left out, as it may hold documents or credentials.
	Counts string
}

// acceptsWriteConcern lists the writes that are made to wait for a majority. Other commands refuse the field.
var acceptsWriteConcern = []string{
	"aggregate", "bulkWrite", "cloneCollectionAsCapped", "collMod", "convertToCapped", "create", "createIndexes", "createRole", "createUser",
	"delete", "drop", "dropAllRolesFromDatabase", "dropAllUsersFromDatabase", "dropDatabase", "dropIndexes", "dropRole", "dropUser",
	"findAndModify", "grantPrivilegesToRole", "grantRolesToRole", "grantRolesToUser", "insert", "renameCollection",
	"revokePrivilegesFromRole", "revokeRolesFromRole", "revokeRolesFromUser", "update", "updateRole", "updateUser",
}

// RunCommand runs a text of the syntax Command. A write that reports errors has failed, whatever its "ok" says.
func (c *Client) RunCommand(ctx context.Context, database, text string) (Reply, error) {
	parsed, err := Command.decode(text)
	if err != nil {
		return Reply{}, err
	}
	request, _ := parsed.(bson.D)
	reply := Reply{Command: request[0].Key}
	hasConcern := slices.ContainsFunc(request, func(member bson.E) bool { return member.Key == majority.Key })
	if !hasConcern && slices.Contains(acceptsWriteConcern, reply.Command) {
		request = append(request, majority)
	}

	var answer bson.D
	if err := c.runLong(ctx, database, request, &answer, kill); err != nil {
		if unknown, ok := withCode(err, codeCommandNotFound); ok {
			return reply, unknown.WithRemedy("The first key must be the command's name. " +
				"jsonencode sorts keys, so write the command as a string.")
		}
		return reply, err
	}
	reply.Counts, err = marshal(slices.DeleteFunc(answer, func(member bson.E) bool {
		_, whole := canonical(member.Value, unordered).(int64)
		return !whole
	}))
	return reply, err
}
