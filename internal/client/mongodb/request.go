package mongodb

import (
	"context"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// batchSize is how many objects one request asks for.
	batchSize = 1000
	// majorityTimeout ends before the request does, so that a write which too few
	// members confirm is told from a silent server, and is not taken for done on a retry.
	majorityTimeout = client.RequestTimeout - 5*time.Second
	// killTimeout bounds the attempt to stop a command that was cancelled.
	killTimeout = 3 * time.Second
)

// majority goes into each write, since the driver adds no write concern to a command.
var majority = field("writeConcern", bson.M{"w": "majority"})

// read runs a short command, and decodes its answer into reply unless that is nil.
func (c *Client) read(ctx context.Context, database string, request bson.D, reply any) error {
	return c.drivers.use(ctx, func(driver *driver) error {
		return driver.briefly(ctx, func(ctx context.Context) error {
			return send(ctx, driver.Database(database), request, reply)
		})
	})
}

// write runs a short command and waits until a majority of the members has it.
func (c *Client) write(ctx context.Context, database string, request bson.D) error {
	return c.read(ctx, database, append(request,
		field(majority.Key, bson.M{"w": "majority", "wtimeout": majorityTimeout.Milliseconds()})), nil)
}

// writeAll runs writes in order, and stops at the first that fails.
func (c *Client) writeAll(ctx context.Context, database string, requests []bson.D) error {
	for _, request := range requests {
		if err := c.write(ctx, database, request); err != nil {
			return err
		}
	}
	return nil
}

// abandonment says what becomes of a long command when its caller stops waiting.
type abandonment bool

const (
	leaveRunning abandonment = false
	kill         abandonment = true
)

// runLong runs a command that only the end of ctx bounds.
func (c *Client) runLong(ctx context.Context, database string, request bson.D, reply any, abandoned abandonment) error {
	// The driver would send a deadline as maxTimeMS, at which the server throws the work away.
	undated, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()

	return c.drivers.use(ctx, func(driver *driver) error {
		if err := driver.longCommands.Acquire(ctx, 1); err != nil {
			return err
		}
		defer driver.longCommands.Release(1)
		session, err := driver.StartSession()
		if err != nil {
			return err
		}
		defer session.EndSession(undated)

		err = send(mongo.NewSessionContext(undated, session), driver.Database(database), request, reply)
		if err == nil || ctx.Err() == nil {
			return err
		}
		if abandoned == kill {
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTimeout)
			defer cancel()
			if err := send(grace, driver.Database(AdminDatabase), command("killSessions", bson.A{session.ID()}), nil); err != nil {
				c.drivers.settings.Log.WarnContext(ctx, "The command may still be running", "command", request[0].Key, "error",
					err.Error())
			}
		}
		return ctx.Err()
	})
}

func send(ctx context.Context, database *mongo.Database, request bson.D, reply any) error {
	result := database.RunCommand(ctx, request)
	if err := result.Err(); err != nil || reply == nil {
		return classify(ctx, err, database.Name(), request[0].Key)
	}
	return result.Decode(reply)
}

// query streams the documents of a command that answers with a cursor.
func query[T any](ctx context.Context, c *Client, database string, request bson.D) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		return c.drivers.use(ctx, func(driver *driver) error {
			var cursor *mongo.Cursor
			err := driver.briefly(ctx, func(ctx context.Context) (err error) {
				cursor, err = driver.Database(database).RunCommandCursor(ctx, request)
				return err
			})
			if err != nil {
				return classify(ctx, err, database, request[0].Key)
			}
			defer closeCursor(ctx, cursor)

			cursor.SetBatchSize(batchSize)
			for {
				if more, err := advance(ctx, driver, cursor); !more {
					return classify(ctx, err, database, request[0].Key)
				}
				var document T
				if err := cursor.Decode(&document); err != nil || !yield(document) {
					return err
				}
			}
		})
	})
}

func advance(ctx context.Context, driver *driver, cursor *mongo.Cursor) (more bool, err error) {
	next := func(ctx context.Context) error {
		more = cursor.Next(ctx)
		return cursor.Err()
	}
	if cursor.RemainingBatchLength() > 0 || cursor.ID() == 0 {
		err = next(ctx)
	} else {
		err = driver.briefly(ctx, next)
	}
	return more, err
}

func closeCursor(ctx context.Context, cursor *mongo.Cursor) {
	ctx, cancel := context.WithTimeout(ctx, killTimeout)
	defer cancel()
	// The server times out a cursor that could not be closed.
	_ = cursor.Close(ctx)
}

// aggregate builds an aggregation of a collection, or of the database if subject is 1.
func aggregate(subject any, stages ...bson.M) bson.D {
	return command("aggregate", subject, field("pipeline", stages), field("cursor", bson.M{"batchSize": batchSize}))
}

// convert turns a listing of the server's documents into one of the client's objects.
func convert[D, T any](documents client.Listing[D], decode func(D) (T, error)) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		for document, err := range documents {
			if err != nil {
				return err
			}
			object, err := decode(document)
			if err != nil || !yield(object) {
				return err
			}
		}
		return nil
	})
}
