"""An HTTP server in front of a decision model, or of a recording of one.

`app` lays out the routes. A request passes `access`, is read by `uploads` and `bodies`, and is
parsed by a wire format such as `system_one`. `dispatcher` then hands it to a responder, which is
a model (`responders`) or a recording (`replay`), and sends the answer through `replies`.
"""
