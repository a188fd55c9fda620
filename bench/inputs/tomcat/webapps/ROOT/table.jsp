<%@ page contentType="text/html;charset=UTF-8" session="false" %>
<%! static final String EDITION = "edition-00000"; %>
<h1>Times ${param.factor}</h1>
<% for (int row = 1; row <= 5; row++) { %>
<p><%= row * Integer.parseInt(request.getParameter("factor")) %></p>
<% } %>
