"""Products, and the list of servers beside them."""

from flask import Response, request
from wtforms import StringField

from nuntius.console.routing import actor, route
from nuntius.identity import products as stored
from nuntius.identity import servers
from nuntius.identity.products import NewProduct, ProductDetails
from nuntius.reporting import directory
from nuntius.web import redirect_to, render
from nuntius.web.forms import REQUIRED, Form


class ProductForm(Form):
    name = StringField("Name", REQUIRED)
    domain = StringField(
        "Domain", description="Such as school.example.com. Its e-mail is sent from under this."
    )


class NewProductForm(ProductForm):
    code = StringField(
        "Code", REQUIRED, description="Short and permanent, such as school. Commands use it."
    )


@route("/products", get="staff")
def products() -> Response:
    return render(
        "console/products/list.html",
        products=stored.every(),
        subscribers=directory.subscriber_counts(),
        page=servers.page(request.args.get("cursor")),
    )


@route("/products/new", get="admin", post="admin")
def new_product() -> Response:
    form = NewProductForm()
    if form.validate_on_submit():
        with form.refusals():
            added = stored.add(form.read(NewProduct), actor())
            return redirect_to(".products", f"{added.name} is added.")
    return render("console/products/product.html", form=form, product=None)


@route("/product/<id:code>", get="admin", post="admin")
def edit_product(code: str) -> Response:
    product = stored.find(code)
    form = ProductForm(obj=product)
    if form.validate_on_submit():
        with form.refusals():
            stored.change(product, form.read(ProductDetails), actor())
            return redirect_to(".products", f"{product.name} is saved.")
    return render("console/products/product.html", form=form, product=product)
