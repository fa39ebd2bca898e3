package rabbitmq

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// request is one call of the management API.
type request struct {
	method string
	path   []string
	query  string
	body   any
	// reason is shown to the AMQP clients that the request disconnects.
	reason string
	// long lifts the request timeout from work that grows with the data.
	long bool
	// linkShare is its share of Client.linkWrites. The server does not order the writes that start and stop links:
	// where they meet, a link can go missing, or outlive its exchange and fail all later writes of upstreams.
	linkShare int64
}

func get(path ...string) request {
	return request{method: http.MethodGet, path: path}
}

func put(body any, path ...string) request {
	return request{method: http.MethodPut, path: path, body: body}
}

func post(body any, path ...string) request {
	return request{method: http.MethodPost, path: path, body: body}
}

func remove(path ...string) request {
	return request{method: http.MethodDelete, path: path}
}

// columns asks for just these fields and no statistics, which are large and stale.
func (r request) columns(names string) request {
	return r.with("disable_stats=true&columns=" + names)
}

func (r request) with(query string) request {
	r.query = query
	return r
}

// onOwnLinks marks the write of an exchange, a queue or a vhost. Those do not disturb each other.
func (r request) onOwnLinks() request {
	r.linkShare = oneWriter
	return r
}

// onAnyLink marks the write of a policy or an upstream.
func (r request) onAnyLink() request {
	r.linkShare = allWriters
	return r
}

// do sends a request whose answer does not matter.
func (c *Client) do(ctx context.Context, r request) error {
	if r.linkShare > 0 {
		if err := c.linkWrites.Acquire(ctx, r.linkShare); err != nil {
			return err
		}
		defer c.linkWrites.Release(r.linkShare)
	}
	return c.exchange(ctx, r, func(*json.Decoder, *time.Timer) error { return nil })
}

// fetch sends a request and decodes its answer.
func fetch[T any](ctx context.Context, c *Client, r request) (T, error) {
	var (
		answer   T
		vanished bool
	)
	err := c.exchange(ctx, r, func(body *json.Decoder, _ *time.Timer) error {
		var text json.RawMessage
		if err := body.Decode(&text); err != nil {
			return err
		}
		// The server looks an object up twice, and answers 200 with one of these words if it is deleted in between.
		if vanished = string(text) == `"none"` || string(text) == `"not_found"`; vanished {
			return nil
		}
		return json.Unmarshal(text, &answer)
	})
	if vanished {
		return answer, client.Errorf(client.ErrNotFound, "it was deleted while the server answered")
	}
	return answer, err
}

// list streams the elements of an answer that is an array. It asks for no pages:
// the server builds the whole list for each, and they shift while objects come and go.
func list[T any](ctx context.Context, c *Client, r request) client.Listing[T] {
	return client.Stream(func(yield func(T) bool) error {
		return c.exchange(ctx, r, func(body *json.Decoder, timeout *time.Timer) error {
			if start, err := body.Token(); err != nil {
				return err
			} else if start != json.Delim('[') {
				return errNotAList
			}
			for body.More() {
				var element T
				if err := body.Decode(&element); err != nil {
					return err
				}
				// The caller's time is not the server's.
				timeout.Stop()
				if !yield(element) {
					return nil
				}
				timeout.Reset(client.RequestTimeout)
			}
			_, err := body.Token()
			return err
		})
	})
}

// listInVhost lists the objects at r's path in one vhost, or in all if vhost is empty.
func listInVhost[T any](ctx context.Context, c *Client, r request, vhost string) client.Listing[T] {
	within := func(vhost string) client.Listing[T] {
		scoped := r
		scoped.path = append(append([]string{}, r.path...), vhost)
		return list[T](ctx, c, scoped)
	}
	switch {
	case vhost != "":
		return within(vhost)
	case c.isAdministrator():
		return list[T](ctx, c, r)
	}
	// The list of all omits what this login may not read; a vhost's own list says so.
	return client.Within(c.vhosts(ctx), func(v Vhost) client.Listing[T] { return within(v.Name) })
}

func (c *Client) exchange(
	ctx context.Context, r request, read func(body *json.Decoder, timeout *time.Timer) error,
) error {
	bounded, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timeout := time.AfterFunc(client.RequestTimeout, func() { cancel(context.DeadlineExceeded) })
	defer timeout.Stop()
	if r.long {
		timeout.Stop()
	}

	prepared, err := c.prepare(bounded, r)
	if err != nil {
		return err
	}
	response, err := c.http.Do(prepared)
	if err != nil {
		return c.transportError(err)
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return c.responseError(r, response)
	}
	if err := read(json.NewDecoder(response.Body), timeout); err != nil {
		return c.bodyError(err)
	}
	// A connection is reused only once its body has been read to the end.
	timeout.Reset(client.RequestTimeout)
	_, _ = io.CopyN(io.Discard, response.Body, maxErrorBytes)
	return nil
}

func (c *Client) prepare(ctx context.Context, r request) (*retryablehttp.Request, error) {
	path, err := encodePath(r.path)
	if err != nil {
		return nil, err
	}
	var body any
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return nil, err
		}
	}
	prepared, err := retryablehttp.NewRequestWithContext(ctx, r.method, c.api+path, body)
	if err != nil {
		return nil, err
	}
	prepared.URL.RawQuery = r.query
	prepared.Header.Set("Content-Type", "application/json")
	if r.reason != "" {
		prepared.Header.Set("X-Reason", r.reason)
	}

	password, err := c.settings.PasswordOr(ctx, c.urlPassword)
	if err != nil {
		return nil, err
	}
	if c.username == "" && password != "" {
		prepared.Header.Set("Authorization", "Bearer "+password)
	} else {
		prepared.SetBasicAuth(c.username, password)
	}
	c.settings.Log.DebugContext(ctx, "Sending a request", "method", r.method, "path", path)
	return prepared, nil
}
